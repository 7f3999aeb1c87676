// Loops and dominators, which the order of the blocks makes easy to find.
#pragma once

#include "sim/program/kernel_code.hpp"

namespace clmimic::sim {

class ControlFlow {
 public:
  static constexpr BlockId no_loop = UINT32_MAX;

  explicit ControlFlow(std::span<const Block> blocks);

  [[nodiscard]] const std::vector<BlockId>& predecessors(BlockId block) const { return blocks_[block].predecessors; }
  [[nodiscard]] BlockId dominator(BlockId block) const { return blocks_[block].dominator; }

  // A loop is known by its header.
  [[nodiscard]] bool is_header(BlockId block) const { return blocks_[block].loop == block; }
  [[nodiscard]] BlockId loop_of(BlockId block) const { return blocks_[block].loop; }
  [[nodiscard]] BlockId parent_of(BlockId loop) const { return blocks_[loop].parent_loop; }
  [[nodiscard]] BlockId last_block_of(BlockId loop) const { return blocks_[loop].loop_end; }

  // The outermost loop that holds `inside` but not `outside`, or no_loop.
  [[nodiscard]] BlockId outermost_loop_between(BlockId inside, BlockId outside) const;

 private:
  struct Facts {
    std::vector<BlockId> predecessors;
    BlockId dominator = 0;
    BlockId loop = no_loop;
    BlockId parent_loop = no_loop;
    BlockId loop_end = 0;
  };

  [[nodiscard]] BlockId common_dominator(BlockId a, BlockId b) const;

  std::vector<Facts> blocks_;
};

}  // namespace clmimic::sim
