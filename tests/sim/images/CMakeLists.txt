clmimic_add_simulator_test(image-tests formats_test.cpp printf_test.cpp sampling_test.cpp)

# Texels are handled in the CPU's own vectors, so each width takes other paths.
foreach(limit none sse4 avx2)
  add_test(NAME image-tests-${limit} COMMAND image-tests --gtest_brief=1 --gtest_filter=-Printf.*)
  set_tests_properties(image-tests-${limit} PROPERTIES LABELS sim ENVIRONMENT CLMIMIC_VECTOR_LIMIT=${limit})
endforeach()
