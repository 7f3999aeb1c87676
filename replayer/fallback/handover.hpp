// Once the simulator has caught up, gives it all else that the program has: events, maps, unfinished commands, kernel
// arguments, callbacks and reference counts.
#pragma once

#include "replayer/fallback/catch_up.hpp"

namespace clmimic::fallback {

// What is left for when no lock is held, since it may call the program back.
struct Handover {
  // User events that hold back the unfinished commands.
  std::vector<Word> latches;
  // For Takeover::let_go.
  std::vector<Word> held;
  // For the threads that are inside a blocking call: its event, with a reference, by the command's number.
  std::unordered_map<std::uint64_t, Word> awaited;
};

Handover hand_over(History& history, Driver& driver, const StandIns& stand_ins, const LostObjects& lost);

}  // namespace clmimic::fallback
