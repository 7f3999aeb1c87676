// Where the program was when it called OpenCL.
#pragma once

#include <cstdint>

namespace clmimic {

// Equal stacks have equal values, which are good for as long as the process lives.
enum class CallStack : std::uint32_t { unknown };

// Of the program's call that this thread is in. Unknown if every check is off.
CallStack current_call_stack();

}  // namespace clmimic
