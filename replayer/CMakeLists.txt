add_subdirectory(export)
add_subdirectory(diff)
add_subdirectory(inspect)
add_subdirectory(rerun)
add_subdirectory(script)
add_subdirectory(fallback)
add_subdirectory(source)
add_subdirectory(sealing)
add_subdirectory(trim)
add_subdirectory(values)

add_library(clmimic_replay_model STATIC
  leftovers.cpp
  model/call_key.cpp
  model/command.cpp
  model/content.cpp
  model/content_store.cpp
  model/creation.cpp
  model/execution.cpp
  model/exemptions.cpp
  model/launch.cpp
  model/model.cpp
  model/objects.cpp
  model/program_library.cpp
  model/programs.cpp
  model/svm_addresses.cpp
  recorded/answer.cpp
  recorded/answer_table.cpp
  recorded/diagnosis.cpp
  recorded/expectations.cpp
  recorded/follower.cpp
  recorded/outcome_pool.cpp
  recorded/plausibility.cpp
  scoreboard.cpp)
target_link_libraries(clmimic_replay_model PUBLIC clmimic_source_analysis clmimic_traces)

clmimic_add_icd(clmimic-replay
  live/answers.cpp
  live/callback_thread.cpp
  live/calls.cpp
  live/commands.cpp
  live/creation.cpp
  live/derived_answers.cpp
  live/endings.cpp
  live/events.cpp
  live/execution.cpp
  live/faults.cpp
  live/host_transfers.cpp
  live/icd_entry.cpp
  live/layer.cpp
  live/matching.cpp
  live/playback.cpp
  live/queries.cpp
  live/replay.cpp
  live/survivors.cpp
  live/switching.cpp
  live/test_control.cpp)
target_link_libraries(clmimic-replay PRIVATE clmimic_layer clmimic_loader_interface clmimic_fallback)
