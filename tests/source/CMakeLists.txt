add_executable(source_tests
  arbitrary_input_test.cpp
  build_options_test.cpp
  canonical_text_test.cpp
  includes_test.cpp
  kernel_accesses_test.cpp
  kernel_signatures_test.cpp
  sealing_test.cpp
  tokens_test.cpp
  values_test.cpp)
target_link_libraries(source_tests PRIVATE clmimic_sealing clmimic_source_analysis clmimic_values e2e_harness GTest::gmock GTest::gtest_main)
set_source_files_properties(sealing_test.cpp PROPERTIES COMPILE_DEFINITIONS CLMIMIC_C_COMPILER="${CMAKE_C_COMPILER}" COMPILE_OPTIONS -O0)
gtest_discover_tests(source_tests PROPERTIES TIMEOUT 60)
