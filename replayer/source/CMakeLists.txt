add_library(clmimic_source_analysis STATIC
  canonical_options.cpp
  canonical_text.cpp
  declarations.cpp
  global_variables.cpp
  kernel_parameters.cpp
  kernel_signatures.cpp
  macro_effects.cpp
  parameter_uses.cpp
  program_text.cpp
  significant_tokens.cpp
  source_difference.cpp
  trailing_constants.cpp
  type_layout.cpp
  type_table.cpp
  type_words.cpp)
target_link_libraries(clmimic_source_analysis PUBLIC clmimic_source_text)
