add_executable(bench-workload workload/call_mixes.cpp workload/fixture.cpp workload/kernel_cases.cpp workload/kernels.cpp
                              workload/large_mixes.cpp workload/main.cpp workload/transfers.cpp)
target_link_libraries(bench-workload PRIVATE opencl_loader)

add_library(bench-timing-layer MODULE timing_layer.cpp)
target_link_libraries(bench-timing-layer PRIVATE opencl_headers)
clmimic_make_self_contained(bench-timing-layer)

if(CLMIMIC_BUILD_SIMULATOR)
  add_executable(bench-switch-profiles switch_profiles.cpp)
  target_link_libraries(bench-switch-profiles PRIVATE clmimic::testing opencl_loader)
endif()
