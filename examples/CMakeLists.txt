# Ordinary OpenCL programs. They know nothing of clmimic; traces/corpus/ holds their recordings.
add_library(example_support STATIC support.c)
target_link_libraries(example_support PUBLIC opencl_loader)

foreach(name saxpy blur pipeline histogram thumbnails)
  add_executable(example-${name} ${name}.c)
  target_link_libraries(example-${name} PRIVATE example_support)
endforeach()

# Each meets the trouble that someone once reported; docs/five-reports.md tells them.
foreach(name empty-source unread-log unchecked-errors int3-argument count-platforms)
  string(REPLACE "-" "_" file "${name}")
  add_executable(example-${name} reports/${file}.c)
  target_link_libraries(example-${name} PRIVATE example_support)
endforeach()

# googletest/ is a project of its own, which a test builds against an installed tree. This is only for the linter.
if(CLMIMIC_BUILD_TESTS AND CLMIMIC_BUILD_SIMULATOR)
  add_library(example-googletest OBJECT EXCLUDE_FROM_ALL googletest/main.cpp googletest/saxpy.cpp googletest/saxpy_test.cpp)
  target_link_libraries(example-googletest PRIVATE clmimic::testing opencl_loader)
  target_compile_definitions(example-googletest PRIVATE CASSETTES="")
endif()
