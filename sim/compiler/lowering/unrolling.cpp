#include "sim/compiler/lowering/unrolling.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "sim/compiler/lowering/guards.hpp"

namespace clmimic::sim {
namespace {

// In instructions after unrolling.
constexpr std::uint64_t tiny_loop = 64;
constexpr std::uint64_t largest_useful_loop = 12'000;
constexpr std::uint64_t most_growth = 200'000;
// Larger arrays would not fit in the first-level cache as registers either.
constexpr std::uint64_t largest_register_array = 1024;

// Follows a private pointer back to see whether unrolling would make it a constant.
class CounterTrace {
 public:
  CounterTrace(const llvm::Loop& loop, const llvm::LoopInfo& loops) : loop_(loop), loops_(loops) {}

  bool becomes_constant(const llvm::Value& pointer) { return follow(pointer) && meets_loop_ && meets_array_; }

 private:
  bool follow(const llvm::Value& value) {
    constexpr unsigned most_values = 48;
    if (llvm::isa<llvm::Constant>(value) || !seen_.insert(&value).second) {
      return true;
    }
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value);
    if (instruction == nullptr || seen_.size() > most_values) {
      return false;
    }
    if (const auto* array = llvm::dyn_cast<llvm::AllocaInst>(instruction)) {
      meets_array_ = true;
      return array->getAllocationSize(array->getDataLayout()).value_or(llvm::TypeSize::getZero()) <=
             largest_register_array;
    }
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction)) {
      const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(load->getPointerOperand());
      return element != nullptr && llvm::isa<llvm::Constant>(element->getPointerOperand()) && follow(*element);
    }
    if (llvm::isa<llvm::PHINode>(instruction)) {
      if (!loops_.isLoopHeader(instruction->getParent())) {
        return false;
      }
      meets_loop_ |= instruction->getParent() == loop_.getHeader();
    }
    if (llvm::isa<llvm::CallInst>(instruction) && guarded_value(*instruction) == nullptr) {
      return false;
    }
    return llvm::all_of(instruction->operand_values(), [&](const llvm::Value* operand) { return follow(*operand); });
  }

  const llvm::Loop& loop_;
  const llvm::LoopInfo& loops_;
  llvm::SmallPtrSet<const llvm::Value*, 16> seen_;
  bool meets_loop_ = false;
  bool meets_array_ = false;
};

// The most instructions that the loop may grow to, or zero if it is not even worth counting its trips.
std::uint64_t budget_for(const llvm::Loop& loop, const llvm::LoopInfo& loops, std::uint64_t size) {
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      const llvm::Value* pointer = instruction.getType()->isPointerTy() ? guarded_value(instruction) : nullptr;
      if (pointer != nullptr && CounterTrace(loop, loops).becomes_constant(*pointer)) {
        return largest_useful_loop;
      }
    }
  }
  return size < tiny_loop ? tiny_loop : 0;
}

// Runs a loop's counters. LLVM's scalar evolution would answer too, in a time that grows with the loops before this
// one.
class TripCounter {
 public:
  TripCounter(const llvm::Loop& loop, const llvm::DominatorTree& dominators) : loop_(loop) {
    loop.getExitingBlocks(tests_);
    llvm::erase_if(tests_, [&](const llvm::BasicBlock* block) {
      return !llvm::isa<llvm::BranchInst>(block->getTerminator()) || !dominators.dominates(block, loop.getLoopLatch());
    });
  }

  // The most times that the header can run, or zero if that is not known to be within the limit.
  std::uint64_t count(std::uint64_t limit) {
    arrive_from(loop_.getLoopPreheader());
    for (std::uint64_t trips = 1; trips <= limit; ++trips) {
      bool knows_any = false;
      for (const llvm::BasicBlock* block : tests_) {
        const auto& branch = llvm::cast<llvm::BranchInst>(*block->getTerminator());
        const auto* condition = llvm::dyn_cast_or_null<llvm::ConstantInt>(value_of(branch.getCondition(), 0));
        if (condition != nullptr && !loop_.contains(branch.getSuccessor(condition->isOne() ? 0 : 1))) {
          return trips;
        }
        knows_any |= condition != nullptr;
      }
      if (!knows_any) {
        break;
      }
      arrive_from(loop_.getLoopLatch());
    }
    return 0;
  }

 private:
  void arrive_from(const llvm::BasicBlock* block) {
    llvm::DenseMap<const llvm::Value*, llvm::Constant*> next;
    for (const llvm::PHINode& phi : loop_.getHeader()->phis()) {
      next[&phi] = phi.getType()->isIntegerTy() ? value_of(phi.getIncomingValueForBlock(block), 0) : nullptr;
    }
    known_ = std::move(next);
  }

  llvm::Constant* value_of(llvm::Value* value, int depth) {
    constexpr int max_depth = 8;
    if (auto* constant = llvm::dyn_cast<llvm::Constant>(value)) {
      return constant;
    }
    if (const auto known = known_.find(value); known != known_.end()) {
      return known->second;
    }
    if (depth == max_depth ||
        !llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::ICmpInst, llvm::SelectInst>(value)) {
      return nullptr;
    }
    auto& instruction = llvm::cast<llvm::Instruction>(*value);
    llvm::SmallVector<llvm::Constant*, 3> operands;
    for (llvm::Value* operand : instruction.operand_values()) {
      if (operands.emplace_back(value_of(operand, depth + 1)) == nullptr) {
        return nullptr;
      }
    }
    return known_[value] = llvm::ConstantFoldInstOperands(&instruction, operands, instruction.getDataLayout());
  }

  const llvm::Loop& loop_;
  llvm::SmallVector<llvm::BasicBlock*, 4> tests_;
  llvm::DenseMap<const llvm::Value*, llvm::Constant*> known_;
};

// Puts a copy of the body between `entry` and the loop, and returns the copy's latch, which is the new way in.
llvm::BasicBlock* peel(const llvm::Loop& loop, llvm::BasicBlock* entry) {
  llvm::BasicBlock* header = loop.getHeader();
  llvm::BasicBlock* latch = *llvm::find_if(llvm::predecessors(header), [&](auto* from) { return from != entry; });
  llvm::ValueToValueMapTy copies;
  const auto copy_of = [&](llvm::Value* value) -> llvm::Value* {
    return copies.count(value) != 0 ? &*copies[value] : value;
  };
  llvm::SmallVector<llvm::BasicBlock*, 8> body;
  for (llvm::BasicBlock* block : loop.blocks()) {
    copies[block] = body.emplace_back(llvm::CloneBasicBlock(block, copies));
    body.back()->insertInto(header->getParent(), header);
  }
  for (llvm::PHINode& phi : header->phis()) {
    auto* copy = llvm::cast<llvm::Instruction>(copies[&phi]);
    copies[&phi] = phi.getIncomingValueForBlock(entry);
    copy->eraseFromParent();
  }
  llvm::remapInstructionsInBlocks(body, copies);

  for (const auto [block, copy] : llvm::zip(loop.blocks(), body)) {
    for (llvm::BasicBlock* exit : llvm::successors(block)) {
      if (loop.contains(exit)) {
        continue;
      }
      for (llvm::PHINode& phi : exit->phis()) {
        phi.addIncoming(copy_of(phi.getIncomingValueForBlock(block)), copy);
      }
    }
  }
  auto* new_entry = llvm::cast<llvm::BasicBlock>(copies[latch]);
  for (llvm::PHINode& phi : header->phis()) {
    phi.setIncomingValueForBlock(entry, copy_of(phi.getIncomingValueForBlock(latch)));
    phi.replaceIncomingBlockWith(entry, new_entry);
  }
  new_entry->getTerminator()->replaceSuccessorWith(body.front(), header);
  entry->getTerminator()->replaceSuccessorWith(header, body.front());
  return new_entry;
}

}  // namespace

void close_loops(llvm::DominatorTree& dominators, llvm::LoopInfo& loops) {
  for (llvm::Loop* loop : llvm::SmallVector<llvm::Loop*>(loops.begin(), loops.end())) {
    llvm::simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
  }
  for (llvm::Loop* loop : loops) {
    llvm::formLCSSARecursively(*loop, dominators, &loops, nullptr);
  }
}

// Every trip is peeled off. The next simplification finds that nothing reaches what is left of the loop.
bool unroll_loops(llvm::Function& function) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  close_loops(dominators, loops);

  std::uint64_t total = function.getInstructionCount();
  llvm::SmallPtrSet<const llvm::Loop*, 8> changed;
  const llvm::SmallVector<llvm::Loop*, 4> outermost_first = loops.getLoopsInPreorder();
  for (const llvm::Loop* loop : llvm::reverse(outermost_first)) {
    if (changed.contains(loop)) {
      changed.insert(loop->getParentLoop());
      continue;
    }
    std::uint64_t size = 0;
    for (const llvm::BasicBlock* block : loop->blocks()) {
      size += block->size();
    }
    const std::uint64_t budget = std::min(budget_for(*loop, loops, size), most_growth - std::min(total, most_growth));
    // The last trip is often no more than the test.
    const std::uint64_t trips = budget < size ? 0 : TripCounter(*loop, dominators).count(budget / size + 1);
    llvm::BasicBlock* entry = loop->getLoopPreheader();
    for (std::uint64_t trip = 0; trip < trips; ++trip) {
      entry = peel(*loop, entry);
      changed.insert(loop->getParentLoop());
      total += size;
    }
  }
  return !changed.empty();
}

}  // namespace clmimic::sim
