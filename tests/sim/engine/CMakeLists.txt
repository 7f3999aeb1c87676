clmimic_add_simulator_test(engine-tests bounds_test.cpp fault_test.cpp language_test.cpp scheduling_test.cpp)

# The engine must give the same results with every instruction set.
foreach(limit none sse4 avx2)
  add_test(NAME engine-tests-${limit} COMMAND engine-tests --gtest_brief=1 --gtest_filter=Language*:Scheduling*)
  set_tests_properties(engine-tests-${limit} PROPERTIES LABELS sim ENVIRONMENT CLMIMIC_VECTOR_LIMIT=${limit})
endforeach()
