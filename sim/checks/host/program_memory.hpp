// The parts of the program's memory that are known to be mapped with no system call.
#pragma once

#include "icd/opencl.hpp"

namespace clmimic::sim {

struct Extent {
  [[nodiscard]] bool has(Word first, Word past) const { return start <= first && past <= end; }

  Word start = 0;
  Word end = 0;
};

// The frames of this function's callers. Empty on a coroutine's stack.
Extent live_stack();
// Only the main heap, and the executable's data.
bool is_in_heap_or_static_data(Word start, Word end);

// As is_readable_now, but it trusts those parts for a block that is too small to have been protected by itself.
bool can_read_now(Word address, Word size);

}  // namespace clmimic::sim
