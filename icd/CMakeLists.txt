add_subdirectory(source)

include(../cmake/OpenCLConstants.cmake)
clmimic_write_constants("${CMAKE_CURRENT_BINARY_DIR}/constants.inc")
clmimic_write_extension_functions("${CMAKE_CURRENT_BINARY_DIR}/extension_functions.inc")

add_library(clmimic_icd STATIC
  argument_text.cpp
  call.cpp
  call_table.cpp
  checks.cpp
  command_types.cpp
  constants.cpp
  crash.cpp
  digest.cpp
  dispatch.cpp
  failed_calls.cpp
  faults/call_facts.cpp
  faults/call_sites.cpp
  faults/failed_builds.cpp
  faults/failed_commands.cpp
  faults/fault_injector.cpp
  faults/fault_rule.cpp
  faults/fault_tally.cpp
  faults/sweep_ledger.cpp
  faults/sweep_notes.cpp
  file.cpp
  findings/call_stack.cpp
  findings/finding_log.cpp
  findings/host_frames.cpp
  findings/record.cpp
  findings/report_file.cpp
  findings/report_formats.cpp
  findings/stack_table.cpp
  findings/suppressions.cpp
  findings/unwinder.cpp
  gates.cpp
  host_memory.cpp
  images.cpp
  journal.cpp
  junit.cpp
  launcher_memory.cpp
  leak_checker.cpp
  program_code.cpp
  progress.cpp
  real_drivers.cpp
  report.cpp
  run_status.cpp
  socket.cpp
  spelling.cpp
  transfers.cpp
  undone_work.cpp
  verdict.cpp
  watched_memory.cpp)
target_include_directories(clmimic_icd PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(clmimic_icd PUBLIC opencl_headers clmimic_fmt Threads::Threads PRIVATE xxhash_headers ${CMAKE_DL_LIBS})
target_link_libraries(clmimic_icd PRIVATE backtrace nlohmann_json::nlohmann_json)
# See findings/unwinder.cpp. libgcc comes after this library, too late to draw that file from it.
target_link_options(clmimic_icd INTERFACE LINKER:--wrap=_Unwind_Find_FDE LINKER:--undefined=__wrap__Unwind_Find_FDE)
# Its words are short, and would hide other files' names.
set_source_files_properties(call_table.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(findings/report_formats.cpp PROPERTIES COMPILE_DEFINITIONS CLMIMIC_VERSION="${PROJECT_VERSION}")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  foreach(instructions avx2 avx512f)
    add_library(clmimic_digest_${instructions} OBJECT digest_wide.cpp)
    # GCC 12 takes the deliberately undefined vectors in its own AVX-512 header for mistakes (GCC bug 105593).
    target_compile_options(clmimic_digest_${instructions} PRIVATE -m${instructions} -O3 -Wno-uninitialized)
    target_compile_definitions(clmimic_digest_${instructions} PRIVATE CLMIMIC_DIGEST_FUNCTION=digest_with_${instructions})
    target_link_libraries(clmimic_digest_${instructions} PRIVATE xxhash_headers)
    target_sources(clmimic_icd PRIVATE $<TARGET_OBJECTS:clmimic_digest_${instructions}>)
  endforeach()
endif()

add_library(clmimic_loader_interface OBJECT loader_interface.cpp)
target_link_libraries(clmimic_loader_interface PUBLIC clmimic_icd)

add_library(clmimic_layer OBJECT layer.cpp)
target_link_libraries(clmimic_layer PUBLIC clmimic_icd)
