add_library(clmimic_trim STATIC
  dependencies.cpp
  dependency_log.cpp
  executions.cpp
  fates.cpp
  goal.cpp
  memory_history.cpp
  process_copy.cpp
  trim.cpp)
target_link_libraries(clmimic_trim PUBLIC clmimic_inspect PRIVATE cereal::cereal)
