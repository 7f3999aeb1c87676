// Answers queries, in any order and any number of times.
#pragma once

#include "replayer/live/replay.hpp"

namespace clmimic {

void replay_query(LiveCall& live, const Digest& key);

// Gives a query a whole answer: its size, its value if there is room, or an error.
void answer_with(LiveCall& live, std::string_view value);

// The recorded devices of a context that was made from a device type.
void find_context_devices(LiveCall& live, Context& context);

}  // namespace clmimic
