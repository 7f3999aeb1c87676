add_library(clmimic_inspect STATIC
  disclosure.cpp
  disclosure_report.cpp
  extracted_programs.cpp
  extracted_transfers.cpp
  extraction.cpp
  filter.cpp
  folder.cpp
  json_report.cpp
  launch_arguments.cpp
  npy.cpp
  output.cpp
  personal_text.cpp
  program_parts.cpp
  selection.cpp
  text_report.cpp
  transfer_finder.cpp)
target_link_libraries(clmimic_inspect PUBLIC clmimic_values PRIVATE nlohmann_json::nlohmann_json)
