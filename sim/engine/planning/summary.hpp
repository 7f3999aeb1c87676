#pragma once

#include "sim/engine/launch.hpp"
#include "sim/program/control_flow.hpp"

namespace clmimic::sim {

KernelSummary summarize(const KernelCode& code, const ControlFlow& flow);

}  // namespace clmimic::sim
