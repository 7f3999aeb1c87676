#include "sim/compiler/lowering/block_order.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace clmimic::sim {
namespace {

class Layout {
 public:
  Layout(llvm::Function& function, BlockOrder& order) : order_(order), dominators_(function), loops_(dominators_) {
    dominators_.updateDFSNumbers();
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
      const llvm::Loop* loop = loops_.getLoopFor(block);
      members_[loop].push_back(block);
      if (loops_.isLoopHeader(block)) {
        members_[loop->getParentLoop()].push_back(block);
      }
    }
    place_members(nullptr);
  }

 private:
  // A loop is entered at its header alone, so it can be moved there whole without turning any edge backwards.
  void place_members(const llvm::Loop* loop) {
    const auto header = static_cast<BlockId>(order_.entries.size());
    std::vector<BlockId> own;
    for (llvm::BasicBlock* block : members_.lookup(loop)) {
      if (const llvm::Loop* inner = loops_.getLoopFor(block); inner != loop) {
        place_members(inner);
        continue;
      }
      order_.ids[block] = static_cast<BlockId>(order_.entries.size());
      own.push_back(add({block}));
      for (llvm::BasicBlock* target : edges_needing_blocks(*block, loop)) {
        own.push_back(add({block, target}));
      }
    }
    if (loop == nullptr) {
      return;
    }
    for (const BlockId id : own) {
      order_.shapes[id].loop_header = header;
      order_.shapes[id].loop_end = static_cast<BlockId>(order_.entries.size() - 1);
      order_.shapes[id].loop_preheader = order_.ids.at(loop->getLoopPreheader());
    }
  }

  // The back edge comes last, so that lanes which leave the loop take their values out before it goes round again.
  static llvm::SmallVector<llvm::BasicBlock*, 2> edges_needing_blocks(llvm::BasicBlock& block, const llvm::Loop* loop) {
    llvm::SmallVector<llvm::BasicBlock*, 2> targets;
    if (llvm::succ_size(&block) < 2) {
      return targets;
    }
    for (llvm::BasicBlock* target : llvm::successors(&block)) {
      if (loop != nullptr && target == loop->getHeader()) {
        targets.push_back(target);
      } else if (!target->phis().empty()) {
        targets.insert(targets.begin(), target);
      }
    }
    targets.erase(llvm::unique(targets), targets.end());
    return targets;
  }

  BlockId add(BlockOrder::Entry entry) {
    const llvm::DomTreeNode& node = *dominators_.getNode(entry.block);
    order_.entries.push_back(entry);
    order_.shapes.push_back({.dominates_from = node.getDFSNumIn(), .dominates_to = node.getDFSNumOut()});
    if (entry.edge_to != nullptr) {
      // An empty range at the block's end: the block dominates the edge, and the edge nothing but itself.
      order_.shapes.back().dominates_from = node.getDFSNumOut();
    }
    return static_cast<BlockId>(order_.entries.size() - 1);
  }

  BlockOrder& order_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  // A loop's own blocks, and the headers of the loops directly inside it. The function counts as the null loop.
  llvm::DenseMap<const llvm::Loop*, std::vector<llvm::BasicBlock*>> members_;
};

}  // namespace

BlockOrder::BlockOrder(llvm::Function& function) { const Layout layout(function, *this); }

BlockId BlockOrder::branch_target(const llvm::BasicBlock& from, const llvm::BasicBlock& to) const {
  for (BlockId id = ids.at(&from) + 1; id < entries.size() && entries[id].block == &from; ++id) {
    if (entries[id].edge_to == &to) {
      return id;
    }
  }
  return ids.at(&to);
}

}  // namespace clmimic::sim
