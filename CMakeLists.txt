cmake_minimum_required(VERSION 3.25)
project(clmimic VERSION 0.1.0 LANGUAGES C CXX)

option(CLMIMIC_BUILD_TESTS "Build the tests and the benchmarks" ON)
option(CLMIMIC_BUILD_SIMULATOR "Build the simulator, which needs Clang's libraries" ON)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(icd)
add_subdirectory(traces)
add_subdirectory(recorder)
add_subdirectory(replayer)
if(CLMIMIC_BUILD_SIMULATOR)
  add_subdirectory(sim)
endif()
add_subdirectory(cli)
add_subdirectory(examples)

if(CLMIMIC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
