// Which of an event's callbacks are due, and what each is told.
#pragma once

#include "sim/runtime/core/queue.hpp"

namespace clmimic::sim {

struct EventCallback {
  void operator()() const;

  Ref<Event> event;
  // The status that it waits for, and then the one that it is told.
  cl_int status;
  // Null for one that the driver never calls.
  void (*function)(cl_event, cl_int, void*);
  void* user_data;
  Lateness lateness = choose_lateness();
};

// Takes them from the command. They are late if they were set after it had reached their status.
[[nodiscard]] std::vector<EventCallback> take_due_callbacks(const StateLock& lock, Command& command,
                                                            bool are_late = false);
// Calls them here, with the lock given up meanwhile, or else leaves them to the callbacks' thread.
void deliver(StateLock& lock, std::vector<EventCallback> due, bool is_on_caller = false);

}  // namespace clmimic::sim
