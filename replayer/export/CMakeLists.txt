# support/ is C for the exported programs. Its files, in this order, are embedded as one string.
set(support_text "")
foreach(part statuses devices data results)
  set(path "${CMAKE_CURRENT_SOURCE_DIR}/reproducer/support/${part}.h")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  file(READ "${path}" text)
  string(APPEND support_text "${text}\n")
endforeach()
file(CONFIGURE OUTPUT support.inc CONTENT "R\"support(@support_text@)support\"\n" @ONLY)

add_library(clmimic_export STATIC
  output.cpp
  reproducer/c_text.cpp
  reproducer/call_statement.cpp
  reproducer/data_files.cpp
  reproducer/draft.cpp
  reproducer/introduction.cpp
  reproducer/loop_folder.cpp
  reproducer/memory_statements.cpp
  reproducer/operands.cpp
  reproducer/reproducer.cpp
  reproducer/result_types.cpp
  reproducer/step_writer.cpp
  reproducer/support_text.cpp
  reproducer/variables.cpp
  timeline/event_file.cpp
  timeline/queues.cpp
  timeline/schedule.cpp
  timeline/timeline.cpp)
target_include_directories(clmimic_export PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(clmimic_export PUBLIC clmimic_script clmimic_values PRIVATE clmimic_inspect)
