add_library(clmimic_lowering STATIC
  block_operations.cpp
  block_order.cpp
  calls.cpp
  canonical_nans.cpp
  code_builder.cpp
  copied_members.cpp
  guards.cpp
  kernel_state.cpp
  liberties.cpp
  lowering.cpp
  memory.cpp
  open_results.cpp
  scalars.cpp
  simplification.cpp
  translator.cpp
  unrolling.cpp
  unset_values.cpp)
target_link_libraries(clmimic_lowering PUBLIC clmimic_builtins clmimic_program clmimic_llvm)
