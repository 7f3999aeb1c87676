# Traces with the right checksums and the wrong contents. docs/untrusted-traces.md says how to fuzz.

add_library(fuzz_harness STATIC exercise.cpp forgery.cpp frames.cpp mutation.cpp)
target_link_libraries(fuzz_harness PUBLIC clmimic_traces PRIVATE clmimic_trace_commands clmimic_script nlohmann_json::nlohmann_json)

if(CLMIMIC_FUZZ)
  add_executable(fuzz-traces libfuzzer_entry.cpp)
  target_link_libraries(fuzz-traces PRIVATE fuzz_harness)
  target_link_options(fuzz-traces PRIVATE -fsanitize=fuzzer)
  return()
endif()

add_executable(fuzz-tests hostile_traces_test.cpp seeded_test.cpp)
if(CLMIMIC_BUILD_SIMULATOR)
  target_sources(fuzz-tests PRIVATE hostile_kernels_test.cpp)
endif()
target_link_libraries(fuzz-tests PRIVATE fuzz_harness e2e_harness GTest::gtest_main)
# The time goes into compiling this code, not into running it.
target_compile_options(fuzz_harness PRIVATE -O1)
target_compile_options(fuzz-tests PRIVATE -O0)
add_dependencies(fuzz-tests clmimic scenario mock-driver example-saxpy)
gtest_discover_tests(fuzz-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES LABELS fuzz)
