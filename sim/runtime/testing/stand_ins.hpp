// A test's function that runs in place of a kernel.
#pragma once

#include "sim/engine/launch.hpp"
#include "sim/program/program_info.hpp"

namespace clmimic::sim {

// Returns the status that the command is to end with, or nothing if the kernel has no stand-in.
std::optional<cl_int> run_stand_in(const KernelInfo& kernel, const Launch& launch);

}  // namespace clmimic::sim
