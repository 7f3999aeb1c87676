file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
if(tests)
  clmimic_add_simulator_test(quirk-tests ${tests})
endif()
