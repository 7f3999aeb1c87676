// Event callbacks run in order on a thread of their own. Commands are mostly complete by the time a callback is set,
// so calling back at once would deadlock any program that sets one while it holds a lock that the callback takes.
#pragma once

#include "sim/runtime/core/queue.hpp"

namespace clmimic::sim {

struct EventCallback {
  Ref<Event> event;
  // The status that it waits for, and then the one that it is told.
  cl_int status;
  void (*function)(cl_event, cl_int, void*);
  void* user_data;
};

void post_callback(const StateLock& lock, EventCallback callback);

// Lets the callbacks that are due finish, so that a program which has waited for its commands sees their callbacks'
// effects on every run. Gives up on one that takes long, since that may be waiting for the caller.
void settle_callbacks();

void restart_callbacks_after_fork();

}  // namespace clmimic::sim
