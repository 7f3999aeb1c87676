add_executable(access-patterns access_patterns.cpp pattern_kernel.cpp ../support/simulator.cpp)
target_link_libraries(access-patterns PRIVATE clmimic_icd e2e_harness opencl_loader GTest::gtest)
target_compile_options(access-patterns PRIVATE -O0)

clmimic_add_simulator_test(machine-code-tests machine_code_test.cpp)
target_compile_definitions(machine-code-tests PRIVATE ACCESS_PATTERNS="$<TARGET_FILE:access-patterns>"
                           WIDE_WAVES="${PROJECT_SOURCE_DIR}/tests/sim/builtins/wide_waves.toml")
add_dependencies(machine-code-tests clmimic access-patterns)

# Other tests' kernels are too short to get hot.
add_test(NAME builtins-as-machine-code COMMAND builtins_test --gtest_brief=1 --gtest_filter=*Math*/double:*Integers*/uint:*Integers*/long)
add_test(NAME engine-as-machine-code COMMAND engine-tests --gtest_brief=1)
add_test(NAME random-kernels-as-machine-code COMMAND random-kernels 0 16)
set_tests_properties(builtins-as-machine-code engine-as-machine-code random-kernels-as-machine-code
                     PROPERTIES LABELS sim ENVIRONMENT CLMIMIC_MACHINE_CODE=all)
