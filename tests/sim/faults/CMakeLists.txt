foreach(program fallible narrator)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE opencl_loader Threads::Threads)
  target_compile_options(${program} PRIVATE -g)
endforeach()

clmimic_add_simulator_test(sim-fault-tests fault_rule_test.cpp sweep_test.cpp)
target_compile_definitions(sim-fault-tests PRIVATE FALLIBLE="$<TARGET_FILE:fallible>" NARRATOR="$<TARGET_FILE:narrator>"
                           FALLIBLE_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/fallible.c")
add_dependencies(sim-fault-tests clmimic fallible narrator)
