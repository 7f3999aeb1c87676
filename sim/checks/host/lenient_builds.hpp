// The portability check, for sources: what OpenCL C forbids, and the profile's compiler has accepted.
#pragma once

#include "sim/program/protocol.hpp"

namespace clmimic::sim {

// For a build, a compile or a link that has succeeded.
void report_leniencies(const Outcome& outcome);

}  // namespace clmimic::sim
