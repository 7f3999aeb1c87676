add_library(clmimic_script STATIC
  commands.cpp
  draft.cpp
  lent_memory.cpp
  names.cpp
  open_reads.cpp
  order.cpp
  plain_calls.cpp
  programs.cpp
  recipes.cpp
  results.cpp
  script.cpp
  svm_table.cpp
  transfers.cpp
  translation.cpp
  waits.cpp)
target_link_libraries(clmimic_script PUBLIC clmimic_replay_model clmimic_sealing clmimic_values)
