#include "sim/program/control_flow.hpp"

namespace clmimic::sim {

ControlFlow::ControlFlow(std::span<const Block> blocks) : blocks_(blocks.size()) {
  for (BlockId id = 0; id < blocks_.size(); ++id) {
    for (const BlockId target : blocks[id].terminator().successors()) {
      Facts& facts = blocks_[target];
      if (target <= id) {
        facts.loop = target;
        facts.loop_end = id;
      } else {
        facts.dominator = facts.predecessors.empty() ? id : common_dominator(facts.dominator, id);
      }
      facts.predecessors.push_back(id);
    }
  }
  BlockId around = no_loop;
  for (BlockId id = 0; id < blocks_.size(); ++id) {
    while (around != no_loop && last_block_of(around) < id) {
      around = parent_of(around);
    }
    if (is_header(id)) {
      blocks_[id].parent_loop = around;
      around = id;
    }
    blocks_[id].loop = around;
  }
}

BlockId ControlFlow::common_dominator(BlockId a, BlockId b) const {
  while (a != b) {
    BlockId& later = a > b ? a : b;
    later = dominator(later);
  }
  return a;
}

BlockId ControlFlow::outermost_loop_between(BlockId inside, BlockId outside) const {
  BlockId outermost = no_loop;
  for (BlockId loop = loop_of(inside); loop != no_loop && (outside < loop || outside > last_block_of(loop));
       loop = parent_of(loop)) {
    outermost = loop;
  }
  return outermost;
}

}  // namespace clmimic::sim
