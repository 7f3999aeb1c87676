# Black-box tests of the commands that work on a trace.

add_executable(tool-tests)
target_sources(tool-tests PRIVATE simulated_recording_test.cpp)
target_sources(tool-tests PRIVATE diff_test.cpp)
target_sources(tool-tests PRIVATE show_extract_test.cpp show_test.cpp)
target_link_libraries(tool-tests PRIVATE clmimic_inspect)
target_link_libraries(tool-tests PRIVATE e2e_harness GTest::gtest_main nlohmann_json::nlohmann_json)
# The time goes into compiling this code, not into running it.
target_compile_options(tool-tests PRIVATE -O0)
add_dependencies(tool-tests clmimic scenario mock-driver example-saxpy example-blur example-pipeline example-histogram)
gtest_discover_tests(tool-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES LABELS tools)
