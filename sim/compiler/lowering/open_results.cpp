#include "sim/compiler/lowering/open_results.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

#include "sim/compiler/builtins/signature.hpp"

namespace clmimic::sim {
namespace {

using llvm::Value;
using Remainder = ArithmeticStyle::Remainder;
using ToUnsigned = ArithmeticStyle::ToUnsigned;

unsigned bits_of(const Value* value) { return value->getType()->getScalarSizeInBits(); }

bool is_intrinsic(const llvm::Instruction& instruction, llvm::Intrinsic::ID id) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && call->getIntrinsicID() == id;
}

// Each member gives what stands for the instruction from now on. That may be computed from the instruction itself,
// whose own result is the engine's.
class Settler {
 public:
  Settler(llvm::Instruction& instruction, const ArithmeticStyle& style)
      : instruction_(instruction), type_(instruction.getType()), style_(style), builder_(instruction.getNextNode()) {
    builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
  }

  Value* division() {
    Value* dividend = instruction_.getOperand(0);
    Value* divisor = instruction_.getOperand(1);
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(divisor);
    Value* by_zero = known != nullptr && !known->isZero() ? nullptr : result_by_zero(dividend);
    if (by_zero == nullptr) {
      return &instruction_;
    }
    Value* fails = builder_.CreateIsNull(divisor);
    if (instruction_.getOpcode() == llvm::Instruction::SRem &&
        style_.remainder_by_zero == Remainder::sign_of_dividend) {
      // The CPU traps on the one quotient that overflows too, and the driver steps over both.
      fails = builder_.CreateOr(fails, builder_.CreateAnd(builder_.CreateICmpEQ(dividend, sign_bit(type_)),
                                                          builder_.CreateICmpEQ(divisor, all_ones())));
    }
    return builder_.CreateSelect(fails, by_zero, &instruction_);
  }

  Value* conversion(bool is_cast) {
    const bool is_signed =
        llvm::isa<llvm::FPToSIInst>(instruction_) || is_intrinsic(instruction_, llvm::Intrinsic::fptosi_sat);
    Value* number = instruction_.getOperand(0);
    const unsigned bits = bits_of(&instruction_);
    if (bits < 32 && style_.overflow_converts_to_least) {
      return builder_.CreateTrunc(converted_or(number, type_->getWithNewBitWidth(32), true, nullptr), type_);
    }
    if (bits == 8 && is_cast && style_.casts_to_char_saturate_as_short) {
      return through_short(saturated(number, type_->getWithNewBitWidth(16), is_signed), is_signed);
    }
    if (is_signed) {
      return style_.overflow_converts_to_least ? converted_or(number, type_, true, nullptr)
                                               : with_nan(saturated(number, type_, is_signed));
    }
    const bool is_wide = bits == 64 || bits_of(number) == 64;
    switch (bits < 32 ? ToUnsigned::saturated : is_wide ? style_.wide_to_unsigned : style_.float_to_uint) {
      case ToUnsigned::all_ones:
        return converted_or(number, type_, false, all_ones());
      case ToUnsigned::magnitude:
        return converted_or(builder_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, number), type_, false, nullptr);
      default:
        return with_nan(saturated(number, type_, is_signed));
    }
  }

  // `converted` is the instruction's operand as an integer.
  Value* with_nan(Value* converted) {
    Value* number = instruction_.getOperand(0);
    if (!style_.wide_nan_converts_to_sign_bit || (bits_of(number) != 64 && bits_of(&instruction_) != 64)) {
      return converted;
    }
    return builder_.CreateSelect(is_nan(number), sign_bit(type_), converted);
  }

  Value* builtin(const Signature& signature) {
    const ParameterType& first = signature.parameters.front();
    const std::string name(signature.name);
    if (first.is_integer() &&
        llvm::is_contained(style_.cut_to_24_bits, name + (first.is_signed() ? " int" : " uint"))) {
      cut_factors(first.is_signed());
    }
    if (Value* settled = first.is_pointer ? nullptr : integer_result(signature)) {
      return settled;
    }
    if (!first.is_floating() || first.is_pointer || type_ != instruction_.getOperand(0)->getType()) {
      return &instruction_;
    }
    if (signature.parameters.size() == 2 && (name == "min" || name == "max" || name == "fmin" || name == "fmax")) {
      return extreme(name.ends_with("min"), !name.starts_with('f'));
    }
    const auto nan = style_.nans_of_functions.find(name + (first.bits == 64 ? " double" : " float"));
    if (nan == style_.nans_of_functions.end() || first.bits < 32) {
      return &instruction_;
    }
    Value* argument = instruction_.getOperand(0);
    Value* made = builder_.CreateBitCast(llvm::ConstantInt::get(integers_like(type_), nan->second), type_);
    if (first.bits == 64 || style_.canonical_float_nan == 0) {
      made = builder_.CreateSelect(is_nan(argument), argument, made);
    }
    return builder_.CreateSelect(is_nan(&instruction_), made, &instruction_);
  }

 private:
  static llvm::Type* integers_like(llvm::Type* type) {
    return type->getWithNewType(llvm::IntegerType::get(type->getContext(), type->getScalarSizeInBits()));
  }
  static Value* sign_bit(llvm::Type* type) {
    return llvm::ConstantInt::get(type, llvm::APInt::getSignMask(type->getScalarSizeInBits()));
  }
  Value* all_ones() { return llvm::Constant::getAllOnesValue(type_); }
  Value* is_nan(Value* number) { return builder_.CreateFCmpUNE(number, number); }

  // Null if the engine's result stands.
  Value* result_by_zero(Value* dividend) {
    const unsigned opcode = instruction_.getOpcode();
    if (opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::UDiv) {
      return style_.quotient_by_zero_is_dividend                            ? dividend
             : style_.small_longs_divide_as_ints && bits_of(dividend) == 64 ? ones_for(dividend)
                                                                            : nullptr;
    }
    switch (style_.remainder_by_zero) {
      case Remainder::dividend:
        return nullptr;
      case Remainder::all_ones:
        return ones_for(dividend);
      case Remainder::sign_of_dividend:
        if (opcode == llvm::Instruction::SRem) {
          return builder_.CreateAShr(dividend, bits_of(dividend) - 1);
        }
        break;
      case Remainder::zero:
        break;
    }
    return llvm::Constant::getNullValue(type_);
  }

  Value* ones_for(Value* dividend) {
    if (!style_.small_longs_divide_as_ints || bits_of(dividend) != 64) {
      return all_ones();
    }
    Value* narrow_ones = llvm::ConstantInt::get(type_, UINT32_MAX);
    return builder_.CreateSelect(builder_.CreateICmpULE(dividend, narrow_ones), narrow_ones, all_ones());
  }

  Value* saturated(Value* number, llvm::Type* type, bool is_signed) {
    return builder_.CreateIntrinsic(is_signed ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat,
                                    {type, number->getType()}, {number});
  }

  // What does not fit becomes `otherwise`, or with none the sign bit. A signed type saturates to that from below.
  Value* converted_or(Value* number, llvm::Type* type, bool is_signed, Value* otherwise) {
    const double beyond = std::ldexp(1.0, static_cast<int>(type->getScalarSizeInBits()) - (is_signed ? 1 : 0));
    Value* fits = builder_.CreateFCmpOLT(number, llvm::ConstantFP::get(number->getType(), beyond));
    if (!is_signed) {
      fits = builder_.CreateAnd(fits, builder_.CreateFCmpOGT(number, llvm::ConstantFP::get(number->getType(), -1)));
    }
    return builder_.CreateSelect(fits, saturated(number, type, is_signed),
                                 otherwise != nullptr ? otherwise : sign_bit(type));
  }

  // The optimiser takes a uchar to be in range, so widening it again brings back the upper bits.
  Value* through_short(Value* as_short, bool is_signed) {
    for (llvm::User* user : instruction_.users()) {
      if (!is_signed && llvm::isa<llvm::ZExtInst>(user)) {
        user->replaceAllUsesWith(builder_.CreateZExt(as_short, user->getType()));
      }
    }
    return builder_.CreateTrunc(as_short, type_);
  }

  // Null unless the style settles this function.
  Value* integer_result(const Signature& signature) {
    const ParameterType& first = signature.parameters.front();
    Value* argument = instruction_.getOperand(0);
    if (signature.name == "ilogb" && first.is_floating() && style_.ilogb_of_nan_is_least) {
      return builder_.CreateSelect(is_nan(argument), sign_bit(type_), &instruction_);
    }
    if (signature.name == "clamp" && first.is_integer() && style_.reversed_clamp_gives_low &&
        signature.parameters.size() == 3 && instruction_.getOperand(1)->getType() == type_) {
      return builder_.CreateBinaryIntrinsic(first.is_signed() ? llvm::Intrinsic::smax : llvm::Intrinsic::umax,
                                            &instruction_, instruction_.getOperand(1));
    }
    return nullptr;
  }

  void cut_factors(bool is_signed) {
    constexpr unsigned spare_bits = 8;
    llvm::IRBuilder<> before(&instruction_);
    for (const unsigned index : {0, 1}) {
      Value* raised = before.CreateShl(instruction_.getOperand(index), spare_bits);
      instruction_.setOperand(
          index, is_signed ? before.CreateAShr(raised, spare_bits) : before.CreateLShr(raised, spare_bits));
    }
  }

  Value* extreme(bool is_least, bool is_common_function) {
    Value* first = instruction_.getOperand(0);
    Value* second = instruction_.getOperand(1);
    if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type_);
        vector != nullptr && second->getType() != type_) {
      second = builder_.CreateVectorSplat(vector->getNumElements(), second);
    }
    if (is_common_function && style_.min_and_max_keep_second_nan) {
      return builder_.CreateSelect(
          is_least ? builder_.CreateFCmpOLT(first, second) : builder_.CreateFCmpOGT(first, second), first, second);
    }
    if (style_.equal_extremes == ArithmeticStyle::Tie::first) {
      return &instruction_;
    }
    Value* tie = second;
    if (style_.equal_extremes == ArithmeticStyle::Tie::by_sign) {
      llvm::Type* integers = integers_like(type_);
      tie = builder_.CreateBitCast(
          builder_.CreateBinOp(is_least ? llvm::Instruction::Or : llvm::Instruction::And,
                               builder_.CreateBitCast(first, integers), builder_.CreateBitCast(second, integers)),
          type_);
    }
    return builder_.CreateSelect(builder_.CreateFCmpOEQ(first, second), tie, &instruction_);
  }

  llvm::Instruction& instruction_;
  llvm::Type* type_;
  const ArithmeticStyle& style_;
  llvm::IRBuilder<> builder_;
};

template <typename Settle>
void settle_each(llvm::Function& function, Settle settle) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!instruction.isBinaryOp() && !instruction.isCast() && !llvm::isa<llvm::CallInst>(instruction)) {
      continue;
    }
    // Taken first, because what replaces it may use it.
    const llvm::SmallVector<llvm::Use*> uses(llvm::make_pointer_range(instruction.uses()));
    Value* replacement = settle(instruction);
    for (llvm::Use* use : uses) {
      use->set(replacement);
    }
  }
}

bool converts_plainly(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction);
}

bool converts_saturating(const llvm::Instruction& instruction) {
  return is_intrinsic(instruction, llvm::Intrinsic::fptosi_sat) ||
         is_intrinsic(instruction, llvm::Intrinsic::fptoui_sat);
}

}  // namespace

void settle_open_results(llvm::Function& source_function, const ArithmeticStyle& style) {
  if (style == ArithmeticStyle()) {
    return;
  }
  settle_each(source_function, [&](llvm::Instruction& instruction) -> Value* {
    if (instruction.isIntDivRem()) {
      return Settler(instruction, style).division();
    }
    // Clang makes a cast into either, as the options say.
    if (converts_plainly(instruction) || converts_saturating(instruction)) {
      return Settler(instruction, style).conversion(true);
    }
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
    const std::optional<Signature> signature = callee == nullptr ? std::nullopt : demangle(callee->getName());
    return signature && !signature->parameters.empty() ? Settler(instruction, style).builtin(*signature) : &instruction;
  });
}

void settle_open_results_of_builtin(llvm::Function& builtin, const ArithmeticStyle& style) {
  const std::optional<Signature> signature = demangle(builtin.getName());
  if (style == ArithmeticStyle() || !signature || !signature->name.starts_with("convert_") ||
      !signature->parameters.front().is_floating()) {
    return;
  }
  settle_each(builtin, [&](llvm::Instruction& instruction) -> Value* {
    if (converts_plainly(instruction)) {
      return Settler(instruction, style).conversion(false);
    }
    return converts_saturating(instruction) ? Settler(instruction, style).with_nan(&instruction) : &instruction;
  });
}

}  // namespace clmimic::sim
