// Records the code of programs, and what building them reads and makes.
#pragma once

#include "recorder/recording.hpp"

namespace clmimic {

// Each runs the call.
void record_program_creation(Invocation& invocation);
void record_build(Invocation& invocation);
void record_kernel_creation(Invocation& invocation);

// After a query for CL_PROGRAM_BINARIES.
void record_binaries(const Invocation& invocation);

}  // namespace clmimic
