add_library(clmimic_traces STATIC
  blob.cpp
  build_report.cpp
  call_reader.cpp
  call_text.cpp
  first_failure.cpp
  format.cpp
  frame_directory.cpp
  indexer.cpp
  launches_in_flight.cpp
  locked_trace.cpp
  noted_finding.cpp
  object_names.cpp
  record_reader.cpp
  record_writer.cpp
  recorded_driver.cpp
  records.cpp
  stored_survey.cpp
  summary.cpp
  survey.cpp
  trace.cpp
  trace_output.cpp
  trace_sink.cpp)
target_link_libraries(clmimic_traces PUBLIC clmimic_icd PRIVATE cereal::cereal zstd::libzstd_static)
