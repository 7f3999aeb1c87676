// The program's callbacks run in order on a thread of their own. Commands are mostly complete by the time a callback is
// set, so calling back at once would deadlock any program that sets one while it holds a lock that the callback takes.
#pragma once

#include <cstdint>
#include <functional>

#include "sim/runtime/core/state_lock.hpp"

namespace clmimic::sim {

// For how many enqueues a callback that is due is held back, unless the program moves on or has to wait first.
using Lateness = std::uint8_t;
// Zero unless there is a seed.
Lateness choose_lateness();

// `call` is dropped with no lock held. Where callbacks lag, it waits until the program has moved on.
void post_callback(const StateLock& lock, std::function<void()> call, Lateness lateness = 0);
// The program enqueues a command.
void start_lagging_callbacks(const StateLock& lock);
void start_late_callbacks(const StateLock& lock);
// It lets them finish too.
void deliver_late_callbacks();

// Lets the callbacks that are due finish, so that a program which has waited for its commands sees their callbacks'
// effects on every run. Gives up on one that takes long, since that may be waiting for the caller.
void settle_callbacks();
// For the end of a call that does not wait. Under a seed it does the same, since a callback that ran beside the
// program's thread would not repeat.
void settle_prompt_callbacks();

bool is_callback_thread();
// For their thread: whether other callbacks, or a call, are waiting for the one that it has taken.
bool is_callback_in_the_way(const StateLock& lock);
// Whether any is due or running, and this is not their thread.
bool has_callbacks_elsewhere(const StateLock& lock);

void restart_callbacks_after_fork();

}  // namespace clmimic::sim
