add_library(simulator_test_support OBJECT main.cpp simulator.cpp)
target_compile_definitions(simulator_test_support PUBLIC CLMIMIC_TEST_SIMULATOR="$<TARGET_FILE:clmimic-sim>"
                                                         CLMIMIC_TEST_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache")
target_link_libraries(simulator_test_support PUBLIC e2e_harness opencl_loader GTest::gtest Threads::Threads)
target_compile_options(simulator_test_support PUBLIC -O0)

# A GoogleTest program that sees only the simulator. It is one test to CTest, so that it starts the compiler once.
function(clmimic_add_simulator_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE simulator_test_support)
  add_dependencies(${name} clmimic-sim)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES LABELS sim)
endfunction()
