// Some devices give one and the same NaN from all arithmetic on floats, and leave alone those that they only move.

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "sim/compiler/lowering/open_results.hpp"
#include "sim/compiler/primitives.hpp"

namespace clmimic::sim {
namespace {

using llvm::Value;

bool holds_floats(const Value* value) { return value->getType()->getScalarType()->isFloatTy(); }

bool only_moves(const Value* value) {
  return llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::InsertElementInst, llvm::ExtractElementInst,
                   llvm::ShuffleVectorInst>(value);
}

bool computes(const Value* value) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(value)) {
    const llvm::Function* callee = call->getCalledFunction();
    return callee != nullptr && (callee->isIntrinsic() || callee->getName().starts_with(primitives::math_prefix));
  }
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator>(value);
}

// Whether a NaN among its operands may leave a trace of its bits.
bool shows_bits(const llvm::Instruction& instruction) {
  return !only_moves(&instruction) && !computes(&instruction) &&
         !llvm::isa<llvm::FCmpInst, llvm::FPToSIInst, llvm::FPToUIInst>(instruction);
}

bool is_number(const Value* value) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  const auto* scalar = llvm::dyn_cast_or_null<llvm::ConstantFP>(
      constant != nullptr && constant->getType()->isVectorTy() ? constant->getSplatValue() : constant);
  return llvm::isa<llvm::UndefValue>(value) || (scalar != nullptr && !scalar->isNaN());
}

// The instructions that only move floats, and may move some that were not computed.
llvm::DenseSet<const Value*> carriers_of_raw_bits(llvm::Function& kernel) {
  llvm::DenseSet<const Value*> carriers;
  std::vector<const Value*> pending;
  const auto is_raw = [](const Value* value) {
    return holds_floats(value) && !only_moves(value) && !computes(value) && !is_number(value);
  };
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (only_moves(&instruction) && llvm::any_of(instruction.operands(), is_raw)) {
      pending.push_back(&instruction);
    }
  }
  while (!pending.empty()) {
    const Value* carrier = pending.back();
    pending.pop_back();
    if (carriers.insert(carrier).second) {
      llvm::copy_if(carrier->users(), std::back_inserter(pending), only_moves);
    }
  }
  return carriers;
}

Value* made_canonical(llvm::Instruction& value, std::uint32_t nan) {
  llvm::IRBuilder<> builder(value.getParent(), *value.getInsertionPointAfterDef());
  llvm::Type* type = value.getType();
  Value* canonical =
      builder.CreateBitCast(llvm::ConstantInt::get(type->getWithNewType(builder.getInt32Ty()), nan), type);
  return builder.CreateSelect(builder.CreateFCmpOEQ(&value, &value), &value, canonical);
}

}  // namespace

void make_nans_canonical(llvm::Function& kernel, std::uint32_t nan) {
  const llvm::DenseSet<const Value*> carriers = carriers_of_raw_bits(kernel);
  std::vector<llvm::Instruction*> viewers;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (shows_bits(instruction)) {
      viewers.push_back(&instruction);
    }
  }
  // As late as can be, so that a loop that adds up floats pays only once.
  llvm::DenseSet<const Value*> visited;
  while (!viewers.empty()) {
    llvm::Instruction* viewer = viewers.back();
    viewers.pop_back();
    llvm::SmallDenseMap<Value*, Value*> replacements;
    for (llvm::Use& operand : viewer->operands()) {
      auto* value = llvm::dyn_cast<llvm::Instruction>(operand.get());
      if (value == nullptr || !holds_floats(value)) {
        continue;
      }
      if (carriers.contains(value)) {
        if (visited.insert(value).second) {
          viewers.push_back(value);
        }
      } else if (computes(value) || only_moves(value)) {
        Value*& replacement = replacements[value];
        replacement = replacement != nullptr ? replacement : made_canonical(*value, nan);
        operand.set(replacement);
      }
    }
  }
}

}  // namespace clmimic::sim
