// Which calls the dearer host checks look at. A mistake in a loop repeats, so once a place in the program has made many
// calls, only bursts of them are watched. A call that is not watched still has its place in the order of commands, and
// still ends the watch on memory that it changes, so leaving it out can only hide a finding. Any thread may use this.
#pragma once

#include "icd/findings/call_stack.hpp"

namespace clmimic::sim {

struct CallSite {
  CallStack stack;
  bool is_watched;
};

// Once for each call that enqueues a command, or that makes an object over the program's memory.
CallSite count_current_call();

// For a new queue or kernel, with which old places may do new things.
void forget_hot_loops();

}  // namespace clmimic::sim
