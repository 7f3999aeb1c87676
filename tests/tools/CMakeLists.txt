# Black-box tests of the commands that work on a trace.

add_executable(tool-tests)
target_sources(tool-tests PRIVATE simulated_recording_test.cpp trim_test.cpp tutorial_test.cpp)
target_sources(tool-tests PRIVATE diff_test.cpp)
target_sources(tool-tests PRIVATE show_extract_test.cpp show_test.cpp)
target_sources(tool-tests PRIVATE rerun_test.cpp)
target_link_libraries(tool-tests PRIVATE clmimic_inspect)

add_executable(awkward-client awkward_client.c)
target_link_libraries(awkward-client PRIVATE opencl_loader)
add_dependencies(tool-tests awkward-client)
target_sources(tool-tests PRIVATE export_c_test.cpp export_timeline_test.cpp)
set_property(SOURCE export_c_test.cpp PROPERTY COMPILE_DEFINITIONS
  "AWKWARD_CLIENT=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/awkward-client\"" "C_COMPILER=\"${CMAKE_C_COMPILER}\"")

target_link_libraries(tool-tests PRIVATE e2e_harness GTest::gtest_main nlohmann_json::nlohmann_json)
# The time goes into compiling this code, not into running it.
target_compile_options(tool-tests PRIVATE -O0)
add_dependencies(tool-tests clmimic scenario mock-driver example-saxpy example-blur example-pipeline example-histogram example-thumbnails)
gtest_discover_tests(tool-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES LABELS tools)

add_library(detour-layer MODULE detour_layer.cpp)
target_link_libraries(detour-layer PRIVATE clmimic_icd)
target_compile_options(detour-layer PRIVATE -O0)
target_sources(tool-tests PRIVATE on_miss_test.cpp)
add_dependencies(tool-tests detour-layer)
set_source_files_properties(on_miss_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "DETOUR_LAYER=\"$<TARGET_FILE:detour-layer>\";EDITED_SCENARIOS=\"${PROJECT_SOURCE_DIR}/tests/e2e/scenario/edited.cpp\"")
