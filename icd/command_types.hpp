// The type of the command that a call enqueues.
#pragma once

#include "icd/call_table.hpp"

namespace clmimic {

// A marker for any call that has no type of its own.
cl_command_type command_type_of(CallId call);

}  // namespace clmimic
