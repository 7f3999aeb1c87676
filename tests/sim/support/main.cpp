#include <gtest/gtest.h>

#include <cstdlib>

int main(int argc, char** argv) {
  setenv("OCL_ICD_VENDORS", CLMIMIC_TEST_SIMULATOR, 1);
  setenv("OCL_ICD_FILENAMES", CLMIMIC_TEST_SIMULATOR, 1);
  // Left alone if it is set, so that a test can choose another for a child.
  setenv("CLMIMIC_CACHE_DIR", CLMIMIC_TEST_CACHE, 0);
  // A child then starts afresh, with a driver of its own.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
