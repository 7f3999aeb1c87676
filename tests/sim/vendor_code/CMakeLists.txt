clmimic_add_simulator_test(vendor_code_test absent_test.cpp amd_test.cpp intel_test.cpp khronos_test.cpp
                           profiles_test.cpp ptx_test.cpp snippet.cpp)
