add_library(clmimic_values STATIC
  comparison.cpp
  conditions.cpp
  difference_text.cpp
  element_type.cpp
  history.cpp
  pointer_uses.cpp
  preprocessor.cpp
  program_types.cpp
  provenance.cpp
  structure_builder.cpp
  tolerance.cpp
  type_reader.cpp)
target_link_libraries(clmimic_values PUBLIC clmimic_replay_model)
