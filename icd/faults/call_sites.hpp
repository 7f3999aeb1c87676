// Tells apart the places from which a program calls OpenCL.
#pragma once

#include <cstdint>

#include "icd/findings/call_stack.hpp"

namespace clmimic {

// The same in every run of the same binaries, wherever they are loaded. It covers the callers too, since each may deal
// with a failure in its own way, but not how deep a recursion has gone. Never zero.
std::uint32_t site_of(CallStack stack);

// The return address in the function of the loader that the program called, or zero if there is none on the stack. It
// tells what a loader asks as it starts from what it passes on.
std::uintptr_t entry_into_loader(CallStack stack);

}  // namespace clmimic
