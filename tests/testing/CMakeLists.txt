# The testing library from inside a test process, and from outside: what becomes of such a process, and of a project
# that uses the installed package.

add_executable(testing-library-tests library_test.cpp process_test.cpp specimens.cpp)
target_link_libraries(testing-library-tests PRIVATE clmimic::testing e2e_harness opencl_loader GTest::gmock_main)
target_compile_definitions(testing-library-tests PRIVATE
  SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}" BUILD_DIRECTORY="${PROJECT_BINARY_DIR}" CMAKE_PROGRAM="${CMAKE_COMMAND}"
  CTEST_PROGRAM="${CMAKE_CTEST_COMMAND}" CXX_COMPILER="${CMAKE_CXX_COMPILER}")
target_compile_options(testing-library-tests PRIVATE -O0)
# Messages are to name their lines.
set_source_files_properties(library_test.cpp specimens.cpp PROPERTIES COMPILE_OPTIONS -g1)
add_dependencies(testing-library-tests clmimic mock-driver)

# The tests of one process belong together: what matters is that none is changed by those before it.
function(clmimic_add_library_test name filter)
  add_test(NAME ${name} COMMAND testing-library-tests --gtest_filter=${filter} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS testing ENVIRONMENT "CLMIMIC_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
endfunction()
clmimic_add_library_test(testing-library Library*:Profiles/* --gtest_shuffle --gtest_random_seed=1 --gtest_repeat=2 --gtest_brief=1)
clmimic_add_library_test(testing-library-processes TestProcess.*)
clmimic_add_library_test(testing-installed-package InstalledPackage.*)
clmimic_add_library_test(testing-pytest Pytest.*)
