# Ordinary OpenCL programs. They know nothing of clmimic; traces/corpus/ holds their recordings.
add_library(example_support STATIC support.c)
target_link_libraries(example_support PUBLIC opencl_loader)

foreach(name saxpy blur pipeline histogram)
  add_executable(example-${name} ${name}.c)
  target_link_libraries(example-${name} PRIVATE example_support)
endforeach()
