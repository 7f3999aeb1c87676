clmimic_add_simulator_test(sim-runtime-tests device_test.cpp event_test.cpp image_test.cpp memory_test.cpp
                           process_test.cpp)
add_dependencies(sim-runtime-tests clmimic scenario)
