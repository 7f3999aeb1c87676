// Replays commands. Each runs as soon as no user event holds it back, as if the device took no time.
#pragma once

#include "replayer/live/replay.hpp"

namespace clmimic {

void replay_command(LiveCall& live, const Digest& key);

// After a user event has been set.
void run_ungated_commands(LiveCall& live);

// Blocks as the call would until the gates open. `lacks_results` is then asked whether the work left the program
// without bytes that it may now expect.
void wait_for_work(LiveCall& live, const Gates& gates, const std::function<bool()>& lacks_results);

}  // namespace clmimic
