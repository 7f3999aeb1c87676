#pragma once

#include "icd/findings/finding.hpp"
#include "sim/engine/launch.hpp"
#include "sim/program/program_info.hpp"

namespace clmimic::sim {

// It quotes the line of source where that can be found.
Finding finding_from(const KernelFinding& found, const KernelInfo& kernel, const ProgramInfo& program,
                     std::vector<HostPlace> host_places);

// Tells the user of that.
void report_kernel_finding(const KernelFinding& finding, const KernelInfo& kernel, const ProgramInfo& program,
                           std::vector<HostPlace> host_places);

}  // namespace clmimic::sim
