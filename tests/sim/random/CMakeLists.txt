add_executable(random-kernels draft.cpp driver.cpp expressions.cpp kernel.cpp main.cpp statements.cpp)
target_link_libraries(random-kernels PRIVATE clmimic_icd opencl_loader)
target_compile_options(random-kernels PRIVATE -O0)
add_dependencies(random-kernels clmimic-sim)

find_library(CLMIMIC_OCLGRIND_ICD oclgrind-rt-icd PATH_SUFFIXES oclgrind DOC "A second opinion on random kernels")
set(references "\"${CLMIMIC_POCL_ICD}\"")
if(CLMIMIC_OCLGRIND_ICD)
  string(APPEND references ",\"${CLMIMIC_OCLGRIND_ICD}\"")
endif()
target_compile_definitions(
  random-kernels PRIVATE CLMIMIC_TEST_SIMULATOR="$<TARGET_FILE:clmimic-sim>" CLMIMIC_REFERENCE_DRIVERS=${references}
                         CLMIMIC_TEST_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache")

add_test(NAME random-kernels COMMAND random-kernels 0 60)
set_tests_properties(random-kernels PROPERTIES LABELS sim)
