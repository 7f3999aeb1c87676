// Careful reads of the program's memory.
//
// Programs provoke errors with sizes and pointers that a driver rejects unread. Reading them here must not crash a
// program that works on the bare driver, and a guest in its process may install no signal handler.
#pragma once

#include <string_view>

#include "icd/opencl.hpp"

namespace clmimic {

// The bytes at `address`, or none if they can't be read. A page that was readable lately is trusted to be so still.
std::string_view readable_bytes(Word address, Word size);

// The C string at `address`, without its terminator.
std::string_view readable_text(Word address);

// For memory that the program may have freed since it was last seen.
bool is_still_mapped(Word address, Word size);

// The same, with nothing taken on trust, at the cost of a system call or three.
bool is_readable_now(Word address, Word size);

}  // namespace clmimic
