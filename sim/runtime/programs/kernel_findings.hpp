#pragma once

#include "icd/findings/finding.hpp"
#include "sim/engine/launch.hpp"
#include "sim/program/program_info.hpp"

namespace clmimic::sim {

// Tells the user, quoting the line of source where it can be found.
void report_kernel_finding(const KernelFinding& finding, const KernelInfo& kernel, const ProgramInfo& program,
                           std::vector<HostPlace> host_places);

}  // namespace clmimic::sim
