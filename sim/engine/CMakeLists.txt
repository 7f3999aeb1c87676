# For code that Highway compiles once for each instruction set. Results must not depend on which one runs, so the
# compiler may not fuse a multiplication with an addition.
add_library(clmimic_vector_code STATIC vector_target.cpp)
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
target_include_directories(clmimic_vector_code SYSTEM PUBLIC "${HIGHWAY_INCLUDE_DIR}")
target_compile_definitions(clmimic_vector_code PUBLIC HWY_STATIC_DEFINE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_compile_options(clmimic_vector_code PUBLIC -ffp-contract=off -fno-math-errno -fno-trapping-math)

include(math.cmake)
include(printf.cmake)

add_library(clmimic_engine STATIC
  batch.cpp
  byte_set.cpp
  executable.cpp
  fragment.cpp
  helper_threads.cpp
  job.cpp
  memory_map.cpp
  native/cutting.cpp
  native/machine_code.cpp
  native/native_plan.cpp
  native/region_runner.cpp
  native/strides.cpp
  native/translation.cpp
  observations.cpp
  packing.cpp
  plan.cpp
  planning/targets.cpp
  planning/known_zeros.cpp
  planning/registers.cpp
  planning/rewriting.cpp
  planning/summary.cpp
  planning/traits.cpp
  planning/uniformity.cpp
  steps/addressing.cpp
  steps/arithmetic.cpp
  steps/atomics.cpp
  steps/control.cpp
  steps/services.cpp
  steps/transfers.cpp
  threads.cpp
  worker.cpp)
target_link_libraries(clmimic_engine PUBLIC clmimic_program PRIVATE clmimic_images clmimic_math clmimic_printf clmimic_vector_code)
# A register holds whichever type the last step left in it. Loops over lanes say that they are independent.
target_compile_options(clmimic_engine PRIVATE -fno-strict-aliasing -fopenmp-simd)
set_source_files_properties(batch.cpp fragment.cpp job.cpp steps/arithmetic.cpp steps/transfers.cpp PROPERTIES COMPILE_OPTIONS -O3)
