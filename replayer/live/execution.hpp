// Runs a live command: finds the recorded one that had the same input, and hands over its results.
#pragma once

#include "replayer/live/replay.hpp"

namespace clmimic {

void execute(LiveCall& live, Command& command);

}  // namespace clmimic
