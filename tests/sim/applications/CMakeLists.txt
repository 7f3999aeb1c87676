# An ordinary OpenCL program, so it takes the tests' helpers without their main, which hides other drivers.
add_executable(application-bugs main.cpp host_bugs.cpp kernel_bugs.cpp luck_bugs.cpp portability_bugs.cpp
               ../support/simulator.cpp)
target_link_libraries(application-bugs PRIVATE e2e_harness opencl_loader GTest::gtest)
target_compile_options(application-bugs PRIVATE -O0)

clmimic_add_simulator_test(sim-application-tests applications_test.cpp seed_test.cpp)
target_compile_definitions(sim-application-tests PRIVATE CLMIMIC_TEST_BUGS="$<TARGET_FILE:application-bugs>")
add_dependencies(sim-application-tests clmimic application-bugs example-pipeline scenario)
