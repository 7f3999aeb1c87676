add_library(clmimic_traces STATIC
  blob.cpp
  call_reader.cpp
  call_text.cpp
  format.cpp
  locked_trace.cpp
  record_reader.cpp
  record_writer.cpp
  recorded_driver.cpp
  records.cpp
  summary.cpp
  trace.cpp
  trace_output.cpp
  trace_sink.cpp)
target_link_libraries(clmimic_traces PUBLIC clmimic_icd PRIVATE cereal::cereal zstd::libzstd_static)
