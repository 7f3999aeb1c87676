clmimic_add_simulator_test(program-tests compiler_test.cpp kernel_test.cpp language_test.cpp program_rig.cpp
                           program_test.cpp)
target_link_libraries(program-tests PRIVATE GTest::gmock)
