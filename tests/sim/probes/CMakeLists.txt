clmimic_add_simulator_test(probe-tests command_test.cpp profile_file_test.cpp)
target_compile_definitions(probe-tests PRIVATE CLMIMIC_MEASURED_DIR="${PROJECT_SOURCE_DIR}/profiles/measured")
add_dependencies(probe-tests clmimic scenario)

# Under a measured profile, every probe reads what it read on the real driver.
file(GLOB stored_results CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/profiles/measured/*.results.json")
foreach(results IN LISTS stored_results)
  cmake_path(GET results STEM profile)
  add_test(NAME measurements-of-${profile}
           COMMAND clmimic run --as ${profile} -- $<TARGET_FILE:clmimic> probe --faults --jobs 4 --compare "${results}")
  set_tests_properties(measurements-of-${profile} PROPERTIES LABELS sim PROCESSORS 2 TIMEOUT 600)
endforeach()
