add_executable(source_tests
  arbitrary_input_test.cpp
  build_options_test.cpp
  canonical_text_test.cpp
  includes_test.cpp
  kernel_accesses_test.cpp
  kernel_signatures_test.cpp
  tokens_test.cpp)
target_link_libraries(source_tests PRIVATE clmimic_source_analysis GTest::gmock GTest::gtest_main)
gtest_discover_tests(source_tests PROPERTIES TIMEOUT 60)
