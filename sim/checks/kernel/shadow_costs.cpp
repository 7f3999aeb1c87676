#include "sim/checks/kernel/shadow_costs.hpp"

namespace clmimic::sim {

// A branch skips a block that only jumps, unless that has copies to make, as it may for shadows alone.
void hide_cost_of_shadows(Plan& shadowed, const Plan& plain, const KernelCode& code) {
  const auto last_step = [](auto& plan, BlockId block) -> auto& {
    return plan.steps[plan.block_starts[block + 1] - 1];
  };
  std::vector<bool> is_entered(code.blocks.size());
  is_entered.front() = true;
  for (BlockId id = 0; id < code.blocks.size(); ++id) {
    const Step& own = last_step(plain, id);
    Step& step = last_step(shadowed, id);
    step.detail = is_entered[id] ? own.detail : 0;
    const std::span targets = code.blocks[id].terminator().successors();
    for (std::size_t side = 0; side < targets.size(); ++side) {
      if (own.targets[side] == plain.block_starts[targets[side]]) {
        is_entered[targets[side]] = true;
        step.targets[side] = shadowed.block_starts[targets[side]];
      }
    }
  }
  shadowed.packed_register_bytes = plain.packed_register_bytes;
}

}  // namespace clmimic::sim
