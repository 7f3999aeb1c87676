add_library(clmimic_fallback STATIC
  binaries.cpp
  catch_up.cpp
  driver.cpp
  entries.cpp
  handover.cpp
  history.cpp
  history_commands.cpp
  host_contents.cpp
  log.cpp
  needs.cpp
  recipes.cpp
  simulation.cpp
  stand_ins.cpp
  stored_call.cpp)
target_link_libraries(clmimic_fallback PUBLIC clmimic_replay_model PRIVATE clmimic_sealing cereal::cereal zstd::libzstd_static ${CMAKE_DL_LIBS})
