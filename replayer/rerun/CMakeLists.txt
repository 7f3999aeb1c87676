add_library(clmimic_rerun STATIC
  arena.cpp
  board.cpp
  child.cpp
  devices.cpp
  driver_calls.cpp
  edits.cpp
  faults.cpp
  issuer.cpp
  judge.cpp
  recorded_programs.cpp
  rerun.cpp
  results.cpp
  twin.cpp
  worker.cpp)
target_link_libraries(clmimic_rerun PUBLIC clmimic_script)
