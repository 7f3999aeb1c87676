// Walks the calling thread's frames, on any stack: a coroutine's may end in junk, and generated code has no tables.
#pragma once

#include <unwind.h>

namespace clmimic {

// As _Unwind_Backtrace, but a frame whose code has no description is the last, and that code is never read.
void walk_frames(_Unwind_Trace_Fn visit, void* data);

// Whether the callers are known to lead back to the start of the thread, as a coroutine's do not. It takes
// microseconds.
bool is_on_threads_own_stack();

}  // namespace clmimic
