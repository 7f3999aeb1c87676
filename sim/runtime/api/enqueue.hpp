// The last step of every clEnqueue* call.
#pragma once

#include "sim/checks/host/hot_loops.hpp"
#include "sim/runtime/core/access.hpp"
#include "sim/runtime/core/queue.hpp"

namespace clmimic::sim {

// The three arguments that such a call ends with, not yet checked, and where it was made. Each call makes only one.
struct EventArguments {
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  CallSite site = count_current_call();
};

// Checks the wait list, and gives out the event. The work may be done before this returns, or in a later call.
Status enqueue(Queue& queue, cl_command_type type, const EventArguments& events, CommandWork work,
               bool is_blocking = false, Accesses accesses = {});

// Whether a command enqueued now would wait, however indirectly, for a user event that is not set.
bool would_be_gated(Queue& queue, const EventArguments& events);

}  // namespace clmimic::sim
