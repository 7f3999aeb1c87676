add_library(clmimic_export STATIC
  output.cpp
  timeline/event_file.cpp
  timeline/queues.cpp
  timeline/schedule.cpp
  timeline/timeline.cpp)
target_link_libraries(clmimic_export PUBLIC clmimic_replay_model PRIVATE nlohmann_json::nlohmann_json)
