clmimic_add_icd(clmimic-record
  callbacks.cpp
  calls.cpp
  commands.cpp
  completions.cpp
  device_memory.cpp
  driver.cpp
  extensions.cpp
  icd_entry.cpp
  programs.cpp
  recording.cpp
  snapshots.cpp
  test_control.cpp
  watched_uses.cpp)
target_link_libraries(clmimic-record PRIVATE clmimic_loader_interface clmimic_source_text clmimic_traces)
