add_library(program_rig OBJECT program_rig.cpp)
target_link_libraries(program_rig PUBLIC simulator_test_support GTest::gmock)

clmimic_add_simulator_test(program-tests compiler_test.cpp dialect_test.cpp kernel_test.cpp language_test.cpp
                           program_test.cpp)
target_link_libraries(program-tests PRIVATE program_rig)
