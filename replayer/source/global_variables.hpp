// Looks for variables that outlive a launch.

#pragma once

#include "replayer/source/program_text.hpp"

namespace clmimic {

// Such variables came with OpenCL C 2.0. Under an earlier `-cl-std`, or none, a lenient driver may still take them, so
// one that is plainly declared always counts. What a macro merely might declare counts only if the standard allows it.
bool may_have_global_variables(const ProgramText& text, bool standard_allows_them);

}  // namespace clmimic
