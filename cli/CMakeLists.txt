# The commands that need no driver. The fuzzer runs them too.
add_library(clmimic_trace_commands STATIC diff.cpp export.cpp show.cpp trim.cpp)
target_link_libraries(clmimic_trace_commands PUBLIC clmimic_diff clmimic_export clmimic_inspect clmimic_trim PRIVATE nlohmann_json::nlohmann_json)

add_executable(clmimic
  batch/batch.cpp
  batch/batch_options.cpp
  batch/junit_file.cpp
  batch/run.cpp
  batch/shared_input.cpp
  batch/text.cpp
  escaped_output.cpp
  fault_watch.cpp
  finding_options.cpp
  launch.cpp
  main.cpp
  matrix.cpp
  matrix/answers.cpp
  matrix/outputs.cpp
  matrix/table.cpp
  probe.cpp
  profiles.cpp
  record.cpp
  replay.cpp
  rerun.cpp
  run.cpp
  seeds.cpp
  simulation.cpp
  sweep.cpp
  sweep/baseline.cpp
  sweep/cases.cpp
  sweep/errors.cpp
  sweep/results.cpp
  sweep/usual_output.cpp
  sweep/verdicts.cpp)
target_compile_definitions(clmimic PRIVATE CLMIMIC_VERSION="${PROJECT_VERSION}")
target_link_libraries(clmimic PRIVATE clmimic_replay_model CLI11::CLI11 nlohmann_json::nlohmann_json)
target_link_libraries(clmimic PRIVATE clmimic_trace_commands)
target_link_libraries(clmimic PRIVATE clmimic_export)
target_link_libraries(clmimic PRIVATE clmimic_diff)
target_link_libraries(clmimic PRIVATE clmimic_inspect)
target_link_libraries(clmimic PRIVATE clmimic_rerun)
clmimic_make_self_contained(clmimic)
add_dependencies(clmimic clmimic-record clmimic-replay)
# Parsing a command line takes no time to speak of, and optimising the parser takes a long time.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O1)
file(GLOB profile_files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/profiles" "${PROJECT_SOURCE_DIR}/profiles/*.toml")
list(JOIN profile_files "/" profile_files)
set_source_files_properties(simulation.cpp PROPERTIES COMPILE_DEFINITIONS "CLMIMIC_PROFILE_FILES=\"${profile_files}\"")
if(CLMIMIC_BUILD_SIMULATOR)
  add_dependencies(clmimic clmimic-probe clmimic-sim)
endif()
