// The type of the command that a call enqueues.
#pragma once

#include "icd/call_table.hpp"

namespace clmimic {

// A marker for any call that has no type of its own.
cl_command_type command_type_of(CallId call);

// What markers and barriers do on an out-of-order queue.
bool holds_back_later_commands(CallId call);
bool awaits_whole_queue(CallId call, bool has_wait_list);

}  // namespace clmimic
