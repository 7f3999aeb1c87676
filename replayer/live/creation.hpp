// Replays the calls that make objects.
#pragma once

#include "replayer/live/replay.hpp"

namespace clmimic {

void replay_creation(LiveCall& live, const Digest& key);

}  // namespace clmimic
