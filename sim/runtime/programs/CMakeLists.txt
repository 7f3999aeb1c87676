target_sources(clmimic-sim PRIVATE
  argument_calls.cpp
  arithmetic.cpp
  binary.cpp
  build_calls.cpp
  build_log.cpp
  builds.cpp
  compiler.cpp
  compiler_process.cpp
  disguise.cpp
  disk_cache.cpp
  kernel.cpp
  kernel_calls.cpp
  kernel_findings.cpp
  kernel_resources.cpp
  launch_calls.cpp
  launch_settings.cpp
  link_calls.cpp
  options.cpp
  printing.cpp
  program.cpp
  program_calls.cpp
  program_queries.cpp
  source_lines.cpp
  target.cpp
  translator.cpp
  range.cpp)
target_link_libraries(clmimic-sim PRIVATE clmimic_engine clmimic_program clmimic_source_text ${CMAKE_DL_LIBS})
add_dependencies(clmimic-sim clmimic-compiler)
