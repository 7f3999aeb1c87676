# A project of its own, which uses an installed clmimic:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.20)
project(saxpy LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(OpenCL REQUIRED)
add_library(saxpy saxpy.cpp)
target_compile_definitions(saxpy PRIVATE CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(saxpy PUBLIC OpenCL::OpenCL)

add_executable(app main.cpp)
target_link_libraries(app PRIVATE saxpy)

enable_testing()
find_package(clmimic REQUIRED)
find_package(GTest REQUIRED)

# The whole program, as three vendors' drivers and as a recording of an NVIDIA H100.
clmimic_add_test(NAME app COMMAND app
                 PROFILES nvidia-h100 intel-cpu arm-mali-g610 OPTIONS --check all
                 TRACE saxpy.trace)

# Unit tests, which need no launcher.
add_executable(saxpy-test saxpy_test.cpp)
target_compile_definitions(saxpy-test PRIVATE CL_TARGET_OPENCL_VERSION=300 CASSETTES="${PROJECT_SOURCE_DIR}/")
target_link_libraries(saxpy-test PRIVATE saxpy clmimic::testing GTest::gmock_main)
include(GoogleTest)
gtest_discover_tests(saxpy-test NO_PRETTY_VALUES)
