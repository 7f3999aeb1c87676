// PTX's video instructions, which widen parts of their operands, compute exactly, and then narrow the result.

#include <llvm/ADT/StringExtras.h>

#include "sim/compiler/assembly/instructions.hpp"

namespace clmimic::sim::assembly {
namespace {

using llvm::Value;

constexpr ScalarType untyped_word{ScalarType::Kind::untyped, 32};

struct Field {
  unsigned offset = 0;
  unsigned bits = untyped_word.bits;
};

Field field_of(const Operand& operand) {
  if (operand.selector.empty()) {
    return {};
  }
  if (!is_among(operand.selector, "b0 b1 b2 b3 h0 h1")) {
    throw NotSimulated{};
  }
  const unsigned bits = operand.selector[0] == 'b' ? 8 : 16;
  return {(operand.selector[1] - '0') * bits, bits};
}

Operand whole(Operand operand) {
  operand.selector.clear();
  return operand;
}

// Everything is computed in 64 bits.
class Video {
 public:
  Video(Machine& machine, Mnemonic& mnemonic, Operands operands)
      : machine_(machine),
        mnemonic_(mnemonic),
        operands_(operands),
        saturates_(!mnemonic.take("sat").empty()),
        secondary_(mnemonic.take("add min max")),
        operation_(machine.library("ptx_video_" + llvm::StringRef(mnemonic.opcode()).drop_front().rtrim("24") +
                                   (mnemonic.opcode().starts_with("vsh") ? "_" : "") + mnemonic.take("clamp wrap"))) {
    mnemonic.expect_no_modifiers();
  }

  Value* on_scalars() {
    const Field destination = operands_.empty() ? Field{} : field_of(operands_[0]);
    expect_operands(operands_, secondary_.empty() && destination.bits == untyped_word.bits ? 3 : 4);
    Value* result = compute(field_of(operands_[1]), field_of(operands_[2]));
    // On the card, a negative result that is merged into part of a word becomes the highest value.
    result = destination.bits < untyped_word.bits && saturates_
                 ? machine_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, result, highest(destination.bits))
                 : saturate(result, untyped_word.bits);
    if (operands_.size() == 3) {
      return result;
    }
    Value* other = extract(3, {}, mnemonic_.type());
    return secondary_.empty() ? insert(other, result, destination) : combine(result, other);
  }

  Value* on_lanes(unsigned bits) {
    expect_operands(operands_, 4);
    if (llvm::any_of(operands_, [](const Operand& operand) { return !operand.selector.empty(); })) {
      throw NotSimulated{};
    }
    Value* total = extract(3, {}, mnemonic_.type());
    for (Field lane{0, bits}; lane.offset < untyped_word.bits; lane.offset += bits) {
      Value* result = saturate(compute(lane, lane), bits);
      total = secondary_.empty() ? insert(total, result, lane) : combine(result, total);
    }
    return total;
  }

 private:
  Value* extract(unsigned index, Field field, ScalarType type) {
    Value* shifted = machine_.CreateLShr(machine_.read(whole(operands_[index]), untyped_word), field.offset);
    return machine_.CreateIntCast(machine_.CreateTrunc(shifted, machine_.getIntNTy(field.bits)), machine_.getInt64Ty(),
                                  type.is_signed());
  }

  Value* insert(Value* into, Value* value, Field field) {
    const std::uint64_t mask = llvm::maxUIntN(field.bits) << field.offset;
    Value* placed = machine_.CreateAnd(machine_.CreateShl(value, field.offset), mask);
    return machine_.CreateOr(machine_.CreateAnd(into, ~mask), placed);
  }

  Value* compute(Field first, Field second) {
    return machine_.call(operation_, {extract(1, first, mnemonic_.type(1)), extract(2, second, mnemonic_.type(2))});
  }

  Value* highest(unsigned bits) {
    return machine_.getInt64(llvm::maxUIntN(mnemonic_.type().is_signed() ? bits - 1 : bits));
  }

  Value* saturate(Value* result, unsigned bits) {
    if (!saturates_) {
      return result;
    }
    Value* lowest = machine_.getInt64(mnemonic_.type().is_signed() ? llvm::minIntN(bits) : 0);
    Value* raised = machine_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, result, lowest);
    return machine_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, raised, highest(bits));
  }

  Value* combine(Value* result, Value* other) {
    return machine_.call(machine_.library("ptx_video_" + llvm::Twine(secondary_)), {result, other});
  }

  Machine& machine_;
  Mnemonic& mnemonic_;
  Operands operands_;
  bool saturates_;
  std::string_view secondary_;
  llvm::Function& operation_;
};

}  // namespace

void translate_video(Machine& machine, Mnemonic& mnemonic, Operands operands) {
  Video video(machine, mnemonic, operands);
  const char lanes = mnemonic.opcode().back();
  Value* result = llvm::isDigit(lanes) ? video.on_lanes(untyped_word.bits / (lanes - '0')) : video.on_scalars();
  machine.write(whole(operands[0]), machine.CreateTrunc(result, machine.getInt32Ty()), untyped_word);
}

}  // namespace clmimic::sim::assembly
