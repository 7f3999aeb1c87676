#include "sim/compiler/lowering/unrolling.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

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

}  // namespace

bool unroll_loops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
  llvm::LoopInfo& loops = analyses.getResult<llvm::LoopAnalysis>(function);
  if (loops.empty()) {
    return false;
  }
  auto& dominators = analyses.getResult<llvm::DominatorTreeAnalysis>(function);
  auto& assumptions = analyses.getResult<llvm::AssumptionAnalysis>(function);
  auto& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function);
  const auto& target = analyses.getResult<llvm::TargetIRAnalysis>(function);
  for (llvm::Loop* loop :
       llvm::SmallVector<llvm::Loop*>(loops.getTopLevelLoops().begin(), loops.getTopLevelLoops().end())) {
    llvm::simplifyLoop(loop, &dominators, &loops, nullptr, &assumptions, nullptr, false);
  }
  for (llvm::Loop* loop : loops) {
    llvm::formLCSSARecursively(*loop, dominators, &loops, nullptr);
  }

  std::uint64_t total = function.getInstructionCount();
  llvm::SmallPtrSet<const llvm::Loop*, 8> changed;
  bool has_unrolled = false;
  const llvm::SmallVector<llvm::Loop*, 4> outermost_first = loops.getLoopsInPreorder();
  for (llvm::Loop* loop : llvm::reverse(outermost_first)) {
    const llvm::Loop* parent = loop->getParentLoop();
    if (changed.contains(loop)) {
      changed.insert(parent);
      continue;
    }
    std::uint64_t size = 0;
    for (const llvm::BasicBlock* block : loop->blocks()) {
      size += block->size();
    }
    const std::uint64_t budget = budget_for(*loop, loops, size);
    const unsigned trips = budget == 0 ? 0 : evolution.getSmallConstantMaxTripCount(loop);
    if (trips == 0 || (trips - 1) * size > budget || total + trips * size > most_growth) {
      continue;
    }
    llvm::UnrollLoopOptions wholly{};
    wholly.Count = trips;
    if (llvm::UnrollLoop(loop, wholly, &loops, &evolution, &dominators, &assumptions, &target, nullptr, true) !=
        llvm::LoopUnrollResult::Unmodified) {
      total += trips * size;
      changed.insert(parent);
      has_unrolled = true;
    }
  }
  analyses.invalidate(function, llvm::PreservedAnalyses::none());
  return has_unrolled;
}

}  // namespace clmimic::sim
