add_executable(careless careless.c)
add_executable(careless-without-lines careless.c)
add_executable(leak-checked leak_checked.c)
add_library(careless-plugin MODULE plugin.c)
foreach(target careless careless-without-lines leak-checked careless-plugin)
  target_link_libraries(${target} PRIVATE opencl_loader Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
target_compile_options(careless PRIVATE -g)
target_compile_options(careless-without-lines PRIVATE -g0)
target_compile_options(careless-plugin PRIVATE -g)
# Where addresses are very random, a position-independent program may land on the sanitizer's heap.
target_link_options(leak-checked PRIVATE -fsanitize=leak -no-pie)

clmimic_add_simulator_test(sim-report-tests report_test.cpp)
target_link_libraries(sim-report-tests PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(sim-report-tests PRIVATE CARELESS="$<TARGET_FILE:careless>" LEAK_CHECKED="$<TARGET_FILE:leak-checked>"
                           CARELESS_PLUGIN="$<TARGET_FILE:careless-plugin>" CARELESS_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(sim-report-tests clmimic careless careless-without-lines careless-plugin leak-checked)
