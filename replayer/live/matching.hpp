// Finds the recorded command that had the same input as a live one.
#pragma once

#include "replayer/live/replay.hpp"

namespace clmimic {

// Diverges if there is none. It may wait for other threads.
std::shared_ptr<Outcome> take_match(LiveCall& live, const Command& command);

// Null if the recording has none for this access.
const Blob* download_for(const Outcome& outcome, std::size_t access);

[[noreturn]] void diverge_from(LiveCall& live, const Outcome& outcome, const std::string& difference);

}  // namespace clmimic
