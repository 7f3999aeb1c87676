#pragma once

#include "sim/program/control_flow.hpp"
#include "sim/program/region.hpp"

namespace clmimic::sim {

// More chunks hide the latency of a chain of operations, until they no longer fit in the CPU's registers.
std::uint32_t choose_unit_chunks(const RegionSet& request, const CodeRegion& region, const ControlFlow& flow);

}  // namespace clmimic::sim
