clmimic_add_simulator_test(sim-runtime-tests device_test.cpp event_test.cpp image_test.cpp junk_test.cpp lag_test.cpp
                           lenient_memory_test.cpp memory_test.cpp process_test.cpp)
add_dependencies(sim-runtime-tests clmimic scenario)

clmimic_add_simulator_test(sim-profile-tests profiles_test.cpp)
target_compile_definitions(sim-profile-tests PRIVATE CLMIMIC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(sim-profile-tests clmimic)
