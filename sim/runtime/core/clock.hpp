// The simulated clock. The host's time advances by a tick at each look, and catches up with a command's end when the
// program learns of it. So no time depends on the moment at which the simulator did the work.
#pragma once

#include "sim/runtime/core/command.hpp"

namespace clmimic::sim {

void stamp_enqueue(const StateLock& lock, Command& command);
// For a command that is still in its queue.
void stamp_end(const StateLock& lock, Command& command, Nanoseconds work);
void catch_up_with(const StateLock& lock, Nanoseconds time);

// A command's times count from the program's start. This is what the clock shows at such a time.
Nanoseconds on_clock(Nanoseconds time);
// Later at every call.
Nanoseconds read_clock();

}  // namespace clmimic::sim
