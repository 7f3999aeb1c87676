// LLVM's operations on single numbers, in terms of the engine's, which know only 32 and 64 bits.
//
// An integer of another width is held extended with zeros, a half as its bits, and an i1 as a Truth.
#pragma once

#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Intrinsics.h>

#include "sim/compiler/lowering/code_builder.hpp"

namespace clmimic::sim {

// Throws the Failure for something that the simulator lacks.
[[noreturn]] void refuse(const llvm::Twine& what);

class Scalars {
 public:
  explicit Scalars(CodeBuilder& builder) : builder_(builder) {}

  static Width width_for(unsigned bits);

  ValueId unary_minus(llvm::Type& type, ValueId a);
  ValueId binary(unsigned opcode, llvm::Type& type, ValueId a, ValueId b);
  ValueId compare(llvm::CmpInst::Predicate predicate, unsigned bits, ValueId a, ValueId b);
  ValueId cast(unsigned opcode, llvm::Type& from, llvm::Type& to, ValueId a);
  // `type` is that of the first operand.
  ValueId intrinsic(llvm::Intrinsic::ID id, llvm::Type& type, llvm::Type& result, std::span<const ValueId> operands);
  ValueId math(MathFunction function, llvm::Type& type, ValueId a, ValueId b);

  // The same bits, cut into pieces of another size.
  std::vector<ValueId> repack(std::span<const ValueId> pieces, unsigned from_bits, unsigned to_bits);

  ValueId extend_sign(ValueId value, unsigned bits, Width to);
  ValueId truncate(ValueId value, unsigned bits);

 private:
  ValueId with_constant(Operation operation, ValueId a, std::uint64_t b);
  ValueId integer_of(ValueId value, unsigned bits);
  ValueId negation_of(ValueId truth);
  ValueId on_signed(Operation operation, unsigned bits, ValueId a, ValueId b);
  ValueId on_floats(Operation operation, llvm::Type& type, std::span<const ValueId> operands);
  ValueId widen_half(unsigned bits, ValueId value);
  ValueId remainder(Operation division, unsigned bits, ValueId a, ValueId b);
  ValueId compare_floats(llvm::CmpInst::Predicate predicate, ValueId a, ValueId b);
  ValueId to_integer(bool is_signed, unsigned from_bits, unsigned to_bits, ValueId a);
  ValueId from_integer(bool is_signed, unsigned from_bits, llvm::Type& to, ValueId a);
  ValueId funnel(bool is_left, unsigned bits, std::span<const ValueId> operands);
  ValueId reverse(ValueId value, unsigned bits, unsigned unit);
  ValueId classify(llvm::Type& type, ValueId value, std::uint64_t classes);

  CodeBuilder& builder_;
};

}  // namespace clmimic::sim
