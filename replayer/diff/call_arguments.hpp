// The arguments of a call that mean the same on every machine: no handles, addresses or lists of events.
#pragma once

#include "replayer/diff/step.hpp"

namespace clmimic::diff {

// Equal where the parameter was given the same. Absent for one that is never compared.
std::optional<std::string> comparable_value(const Call& call, std::size_t index);
std::string argument_text(const Call& call, std::size_t index);
std::string argument_text(const LaunchArgument& argument);

// "launch 2 of kernel 'blur'", "clSetKernelArg for kernel 'blur'", "clFinish".
std::string title_of(const Step& step);
// "global_work_size={1024}, local_work_size={64}".
std::string arguments_text(const Step& step);

}  // namespace clmimic::diff
