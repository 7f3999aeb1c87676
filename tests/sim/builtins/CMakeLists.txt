clmimic_add_simulator_test(builtins_test conversion_test.cpp group_test.cpp integer_test.cpp math_test.cpp
                           memory_test.cpp numbers.cpp overloads_test.cpp)

get_directory_property(llvm_tools DIRECTORY "${PROJECT_SOURCE_DIR}/sim/compiler" DEFINITION CLMIMIC_LLVM_TOOLS_DIR)
set(declarations "${CMAKE_CURRENT_BINARY_DIR}/declarations.txt")
add_custom_command(
  OUTPUT "${declarations}"
  COMMAND "${llvm_tools}/clang" --target=spir64 -cl-std=CL3.0 -cl-no-stdinc -Xclang
          -cl-ext=-cl_amd_media_ops,-cl_amd_media_ops2,-cl_intel_subgroups,-cl_intel_subgroups_short,-cl_intel_device_side_avc_motion_estimation
          -E -P "${CMAKE_CURRENT_SOURCE_DIR}/declarations.cl" -o "${declarations}"
  DEPENDS declarations.cl
  VERBATIM)
target_sources(builtins_test PRIVATE "${declarations}")
target_compile_definitions(builtins_test PRIVATE "CLMIMIC_TEST_DECLARATIONS=\"${declarations}\"")

# What depends on the widths of waves and of addresses runs again on other devices.
foreach(profile narrow_waves wide_waves)
  add_test(NAME builtins_test_${profile}
           COMMAND builtins_test --gtest_brief=1 --gtest_filter=*Groups*:*Votes*:Memory*:VectorAccess*)
  set_tests_properties(builtins_test_${profile} PROPERTIES LABELS sim
                       ENVIRONMENT "CLMIMIC_AS=${CMAKE_CURRENT_SOURCE_DIR}/${profile}.toml")
endforeach()
