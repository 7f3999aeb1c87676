add_library(clmimic_source_analysis STATIC
  canonical_options.cpp
  canonical_text.cpp
  certain_stores.cpp
  declarations.cpp
  global_variables.cpp
  kernel_parameters.cpp
  kernel_signatures.cpp
  macro_effects.cpp
  operands.cpp
  parameter_uses.cpp
  program_text.cpp
  significant_tokens.cpp
  source_difference.cpp
  stable_variables.cpp
  trailing_constants.cpp
  type_layout.cpp
  type_table.cpp
  type_words.cpp
  visible_accesses.cpp)
target_link_libraries(clmimic_source_analysis PUBLIC clmimic_source_text)
