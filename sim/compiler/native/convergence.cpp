#include "sim/compiler/native/convergence.hpp"

#include <algorithm>

namespace clmimic::sim {

Convergence::Convergence(const CodeRegion& region, const ControlFlow& flow)
    : region_(region), flow_(flow), leaders_{0} {
  for (BlockId id = 1; id < region.blocks.size(); ++id) {
    leaders_.push_back(flow.is_header(id) ? id : leader_on_entry(id));
    // A loop keeps the lanes that it was entered with if they all come round.
    const BlockId loop = flow.loop_of(id);
    if (loop != ControlFlow::no_loop && flow.last_block_of(loop) == id && leader_of(id) == loop) {
      leaders_[loop] = leader_on_entry(loop);
    }
  }
}

BlockId Convergence::leader_of(BlockId block) const {
  while (leaders_[block] != block) {
    block = leaders_[block];
  }
  return block;
}

bool Convergence::diverges(BlockId block) const {
  const Instruction& last = region_.blocks[block].terminator();
  return last.opcode == Opcode::branch && region_.values[last.operands[0]].varies();
}

// All the lanes that were last together come here, unless only some of them can get past.
BlockId Convergence::leader_on_entry(BlockId block) const {
  BlockId together = flow_.dominator(block);
  for (BlockId loop = 0; (loop = flow_.outermost_loop_between(together, block)) != ControlFlow::no_loop;) {
    together = flow_.dominator(loop);
  }
  for (BlockId id = together; id < block; ++id) {
    const std::span targets = region_.blocks[id].terminator().successors();
    const bool gets_past = targets.empty() || std::ranges::max(targets) > block;
    if (gets_past && (diverges(id) || leader_of(id) != leader_of(together))) {
      return block;
    }
  }
  return leader_of(together);
}

bool Convergence::is_entered_at_once(BlockId block) const {
  std::vector<BlockId> before = flow_.predecessors(block);
  std::erase_if(before, [&](BlockId from) { return from >= block; });
  if (before.size() == 1 && flow_.outermost_loop_between(before.front(), block) == ControlFlow::no_loop) {
    return true;
  }
  return std::ranges::all_of(before,
                             [&](BlockId from) { return !diverges(from) && leader_of(from) == leader_of(block); });
}

}  // namespace clmimic::sim
