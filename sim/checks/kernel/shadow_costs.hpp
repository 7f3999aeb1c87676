#pragma once

#include "sim/engine/plan.hpp"

namespace clmimic::sim {

// Makes a shadowed kernel's plan count the work, and pack the lanes, as the kernel's own does. So the simulated clock
// and the order of the work-items do not show the check.
void hide_cost_of_shadows(Plan& shadowed, const Plan& plain);

}  // namespace clmimic::sim
