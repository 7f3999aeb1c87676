#include "sim/checks/kernel/shadow_costs.hpp"

namespace clmimic::sim {

void hide_cost_of_shadows(Plan& shadowed, const Plan& plain) {
  for (BlockId next = 1; next < plain.block_starts.size(); ++next) {
    shadowed.steps[shadowed.block_starts[next] - 1].detail = plain.steps[plain.block_starts[next] - 1].detail;
  }
  shadowed.packed_register_bytes = plain.packed_register_bytes;
}

}  // namespace clmimic::sim
