// The program's callbacks run in order on a thread of their own. Commands are mostly complete by the time a callback is
// set, so calling back at once would deadlock any program that sets one while it holds a lock that the callback takes.
#pragma once

#include <functional>

#include "sim/runtime/core/state_lock.hpp"

namespace clmimic::sim {

// `call` is dropped with no lock held. Where callbacks lag, it waits until the program has moved on.
void post_callback(const StateLock& lock, std::function<void()> call);
void start_lagging_callbacks(const StateLock& lock);

// Lets the callbacks that are due finish, so that a program which has waited for its commands sees their callbacks'
// effects on every run. Gives up on one that takes long, since that may be waiting for the caller.
void settle_callbacks();

bool is_callback_thread();
// For their thread: whether other callbacks, or a call, are waiting for the one that it has taken.
bool is_callback_in_the_way(const StateLock& lock);
// Whether any is due or running, and this is not their thread.
bool has_callbacks_elsewhere(const StateLock& lock);

void restart_callbacks_after_fork();

}  // namespace clmimic::sim
