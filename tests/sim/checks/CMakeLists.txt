file(GLOB check_tests CONFIGURE_DEPENDS *_test.cpp)
clmimic_add_simulator_test(sim-check-tests ${check_tests})
