add_library(clmimic_diff STATIC
  alignment.cpp
  call_arguments.cpp
  call_comparison.cpp
  data_comparison.cpp
  device_comparison.cpp
  diff.cpp
  findings.cpp
  process_pairing.cpp
  program_comparison.cpp
  side.cpp
  step_contents.cpp
  step_reader.cpp)
target_link_libraries(clmimic_diff PUBLIC clmimic_values)
