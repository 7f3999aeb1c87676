// The few simplifications of a real optimiser that programs are known to trip over.

#include <llvm/IR/ConstantFold.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "sim/compiler/builtins/signature.hpp"
#include "sim/compiler/lowering/open_results.hpp"

namespace clmimic::sim {
namespace {

using namespace llvm::PatternMatch;
using llvm::Value;

class Optimiser {
 public:
  Optimiser(llvm::Instruction& instruction, Liberties liberties)
      : instruction_(instruction), type_(instruction.getType()), liberties_(liberties), builder_(&instruction) {}

  // Null if it stays as it is.
  Value* replacement() {
    switch (instruction_.getOpcode()) {
      case llvm::Instruction::FAdd:
      case llvm::Instruction::FSub:
        return sum();
      case llvm::Instruction::FMul:
        return may(liberty::assuming_finite | liberty::ignoring_sign_of_zero) &&
                       match(&instruction_, m_c_FMul(m_Value(), m_AnyZeroFP()))
                   ? llvm::ConstantFP::getZero(type_)
                   : nullptr;
      case llvm::Instruction::FDiv:
        return quotient();
      case llvm::Instruction::FCmp:
        return self_comparison(llvm::cast<llvm::FCmpInst>(instruction_));
      case llvm::Instruction::ICmp:
        return may(liberty::exploiting_undefined) ? overflow_test(llvm::cast<llvm::ICmpInst>(instruction_)) : nullptr;
      case llvm::Instruction::SDiv:
        return may(liberty::exploiting_undefined) ? signed_quotient() : nullptr;
      case llvm::Instruction::Call:
        return builtin(llvm::cast<llvm::CallInst>(instruction_));
      default:
        return nullptr;
    }
  }

 private:
  [[nodiscard]] bool may(Liberties all) const { return (liberties_ & all) == all; }
  [[nodiscard]] Value* operand(unsigned index) const { return instruction_.getOperand(index); }

  Value* sum() {
    const bool subtracts = instruction_.getOpcode() == llvm::Instruction::FSub;
    if (may(liberty::assuming_finite) && subtracts && operand(0) == operand(1)) {
      return llvm::ConstantFP::getZero(type_);
    }
    if (may(liberty::ignoring_sign_of_zero) && match(operand(1), m_AnyZeroFP())) {
      return operand(0);
    }
    Value* first = nullptr;
    if (may(liberty::reassociating) && subtracts &&
        match(operand(0), m_c_FAdd(m_Specific(operand(1)), m_Value(first)))) {
      return first;
    }
    llvm::Constant* inner = nullptr;
    if (may(liberty::reassociating) && llvm::isa<llvm::Constant>(operand(1)) &&
        match(operand(0), m_c_FAdd(m_Value(first), m_Constant(inner)))) {
      return builder_.CreateFAdd(first, builder_.CreateFAdd(inner, signed_term(1)));
    }
    // Clang marks what FP_CONTRACT allows, and only if the program has the liberty.
    for (const unsigned side : {0, 1}) {
      auto* product = llvm::dyn_cast<llvm::Instruction>(operand(side));
      if (product != nullptr && product->getOpcode() == llvm::Instruction::FMul && product->hasAllowContract() &&
          instruction_.hasAllowContract()) {
        Value* factor = subtracts && side == 1 ? builder_.CreateFNeg(product->getOperand(0)) : product->getOperand(0);
        return builder_.CreateIntrinsic(llvm::Intrinsic::fmuladd, {type_},
                                        {factor, product->getOperand(1), signed_term(1 - side)});
      }
    }
    return nullptr;
  }

  Value* signed_term(unsigned side) {
    const bool is_subtracted = side == 1 && instruction_.getOpcode() == llvm::Instruction::FSub;
    return is_subtracted ? builder_.CreateFNeg(operand(side)) : operand(side);
  }

  Value* quotient() {
    const bool is_constant = llvm::isa<llvm::Constant>(operand(1));
    const bool is_approximate = type_->getScalarType()->isFloatTy() && may(liberty::dividing_by_reciprocal);
    if (!is_approximate && !(is_constant && may(liberty::inverting_constant_divisors))) {
      return nullptr;
    }
    // Both sides are scaled where the reciprocal would not be a normal number.
    const auto number = [&](double value) { return llvm::ConstantFP::get(type_, value); };
    const auto is_within = [&](double limit) {
      return builder_.CreateFCmpOLT(builder_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, operand(1)), number(limit));
    };
    Value* scale = builder_.CreateSelect(is_within(0x1p-126), number(0x1p24),
                                         builder_.CreateSelect(is_within(0x1p126), number(1), number(0.25)));
    Value* reciprocal = builder_.CreateFDiv(number(1), builder_.CreateFMul(operand(1), scale));
    return builder_.CreateFMul(builder_.CreateFMul(operand(0), scale), reciprocal);
  }

  Value* self_comparison(const llvm::FCmpInst& comparison) {
    if (!may(liberty::assuming_finite) || operand(0) != operand(1)) {
      return nullptr;
    }
    return llvm::ConstantInt::getBool(type_, (comparison.getPredicate() & llvm::CmpInst::FCMP_OEQ) != 0);
  }

  // As in x + 1 > x.
  Value* overflow_test(const llvm::ICmpInst& comparison) {
    Value* zero = llvm::Constant::getNullValue(operand(0)->getType());
    for (const unsigned side : {0, 1}) {
      const auto predicate = side == 0 ? comparison.getPredicate() : comparison.getSwappedPredicate();
      Value* step = nullptr;
      if (comparison.isSigned() && match(operand(side), m_NSWAdd(m_Specific(operand(1 - side)), m_Value(step)))) {
        return builder_.CreateICmp(predicate, step, zero);
      }
      if (comparison.isSigned() && match(operand(side), m_NSWSub(m_Specific(operand(1 - side)), m_Value(step)))) {
        return builder_.CreateICmp(predicate, zero, step);
      }
    }
    return nullptr;
  }

  // As in x * 2 / 2.
  Value* signed_quotient() {
    Value* factor = nullptr;
    return match(operand(0), m_NSWMul(m_Value(factor), m_Specific(operand(1)))) ? factor : nullptr;
  }

  Value* builtin(const llvm::CallInst& call) {
    const llvm::Function* callee = call.getCalledFunction();
    const std::optional<Signature> signature = callee == nullptr ? std::nullopt : demangle(callee->getName());
    if (!signature || signature->parameters.empty() || !signature->parameters.front().is_floating()) {
      return nullptr;
    }
    if (may(liberty::folding_class_tests) && (signature->name == "isnan" || signature->name == "isinf")) {
      return llvm::Constant::getNullValue(type_);
    }
    if (may(liberty::unfused_mad) && signature->name == "mad" && call.arg_size() == 3) {
      return builder_.CreateFAdd(builder_.CreateFMul(operand(0), operand(1)), operand(2));
    }
    return nullptr;
  }

  llvm::Instruction& instruction_;
  llvm::Type* type_;
  Liberties liberties_;
  llvm::IRBuilder<> builder_;
};

bool is_undefined(Value* value) {
  auto* conversion = llvm::dyn_cast<llvm::CastInst>(value);
  if (conversion != nullptr && llvm::isa<llvm::ConstantFP>(conversion->getOperand(0))) {
    value = llvm::ConstantFoldCastInstruction(
        conversion->getOpcode(), llvm::cast<llvm::Constant>(conversion->getOperand(0)), conversion->getType());
  }
  // Clang has already turned 7 / 0 into poison.
  return value != nullptr && (llvm::isa<llvm::PoisonValue>(value) ||
                              match(value, m_CombineOr(m_IDiv(m_Value(), m_Zero()), m_IRem(m_Value(), m_Zero()))));
}

bool stores_undefined_value(llvm::Instruction& instruction) {
  auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  return store != nullptr && !store->isVolatile() && is_undefined(store->getValueOperand());
}

}  // namespace

void take_liberties(llvm::Function& source_function) {
  const auto liberties = static_cast<Liberties>(source_function.getFnAttributeAsParsedInteger(liberty::attribute));
  if (liberties == 0) {
    return;
  }
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(source_function))) {
    if ((liberties & liberty::exploiting_undefined) != 0 && stores_undefined_value(instruction)) {
      instruction.eraseFromParent();
    } else if (Value* replacement = Optimiser(instruction, liberties).replacement()) {
      instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    }
  }
}

}  // namespace clmimic::sim
