// Lays a function's blocks out as sim/program/kernel_code.hpp requires.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

#include "sim/compiler/lowering/code_builder.hpp"

namespace clmimic::sim {

struct BlockOrder {
  struct Entry {
    llvm::BasicBlock* block = nullptr;
    // If set, this entry is only the edge from `block` to here, and holds the jump that a branch can't make.
    llvm::BasicBlock* edge_to = nullptr;
  };

  // The function must have no switch, and its loops must be simplified and closed (LCSSA).
  explicit BlockOrder(llvm::Function& function);

  // Where a branch at the end of `from` goes to reach `to`.
  [[nodiscard]] BlockId branch_target(const llvm::BasicBlock& from, const llvm::BasicBlock& to) const;

  std::vector<Entry> entries;
  std::vector<BlockShape> shapes;
  llvm::DenseMap<const llvm::BasicBlock*, BlockId> ids;
};

}  // namespace clmimic::sim
