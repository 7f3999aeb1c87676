#include "sim/compiler/lowering/scalars.hpp"

#include <llvm/ADT/APFloat.h>

#include <bit>

#include "icd/report.hpp"

namespace clmimic::sim {
namespace {

using Predicate = llvm::CmpInst::Predicate;

constexpr unsigned half_bits = 16;

std::uint64_t ones(unsigned bits) { return UINT64_MAX >> (64 - bits); }
std::uint64_t sign_bit(unsigned bits) { return std::uint64_t{1} << (bits - 1); }

// What needs nothing but one operation, on floats or on unsigned integers.
std::optional<Operation> float_operation(unsigned opcode) {
  switch (opcode) {
    case llvm::Instruction::FAdd:
      return Operation::float_add;
    case llvm::Instruction::FSub:
      return Operation::float_subtract;
    case llvm::Instruction::FMul:
      return Operation::float_multiply;
    case llvm::Instruction::FDiv:
      return Operation::float_divide;
    default:
      return std::nullopt;
  }
}

std::optional<Operation> integer_operation(unsigned opcode) {
  switch (opcode) {
    case llvm::Instruction::Add:
      return Operation::add;
    case llvm::Instruction::Sub:
      return Operation::subtract;
    case llvm::Instruction::Mul:
      return Operation::multiply;
    case llvm::Instruction::UDiv:
      return Operation::unsigned_divide;
    case llvm::Instruction::Shl:
      return Operation::shift_left;
    case llvm::Instruction::LShr:
      return Operation::shift_right;
    case llvm::Instruction::And:
      return Operation::bit_and;
    case llvm::Instruction::Or:
      return Operation::bit_or;
    case llvm::Instruction::Xor:
      return Operation::bit_xor;
    default:
      return std::nullopt;
  }
}

std::optional<Operation> float_intrinsic(llvm::Intrinsic::ID id) {
  switch (id) {
    case llvm::Intrinsic::sqrt:
      return Operation::square_root;
    case llvm::Intrinsic::fma:
    case llvm::Intrinsic::fmuladd:
      return Operation::fused_multiply_add;
    case llvm::Intrinsic::floor:
      return Operation::round_down;
    case llvm::Intrinsic::ceil:
      return Operation::round_up;
    case llvm::Intrinsic::trunc:
      return Operation::round_to_zero;
    case llvm::Intrinsic::rint:
    case llvm::Intrinsic::nearbyint:
    case llvm::Intrinsic::roundeven:
      return Operation::round_to_even;
    case llvm::Intrinsic::round:
      return Operation::round_away;
    case llvm::Intrinsic::minnum:
      return Operation::float_min;
    case llvm::Intrinsic::maxnum:
      return Operation::float_max;
    default:
      return std::nullopt;
  }
}

}  // namespace

void refuse(const llvm::Twine& what) { throw Failure("the simulator does not support " + what.str()); }

Width Scalars::width_for(unsigned bits) {
  if (bits > bits_in(Width::wide)) {
    refuse("numbers of " + llvm::Twine(bits) + " bits");
  }
  return bits > bits_in(Width::narrow) ? Width::wide : Width::narrow;
}

ValueId Scalars::with_constant(Operation operation, ValueId a, std::uint64_t b) {
  return builder_.apply(operation, a, builder_.constant(builder_.width_of(a), b));
}

ValueId Scalars::integer_of(ValueId value, unsigned bits) {
  return bits == 1 ? with_constant(Operation::bit_and, value, 1) : value;
}

ValueId Scalars::negation_of(ValueId truth) { return with_constant(Operation::bit_xor, truth, UINT32_MAX); }

ValueId Scalars::truncate(ValueId value, unsigned bits) {
  const ValueId low = with_constant(Operation::bit_and, builder_.resize(value, width_for(bits)), ones(bits));
  return bits == 1 ? with_constant(Operation::not_equal, low, 0) : low;
}

ValueId Scalars::extend_sign(ValueId value, unsigned bits, Width to) {
  if (bits != 1) {
    const unsigned spare = bits_in(builder_.width_of(value)) - bits;
    value = with_constant(Operation::shift_right_signed, with_constant(Operation::shift_left, value, spare), spare);
  }
  return builder_.width_of(value) < to ? builder_.apply(Operation::sign_extend, value) : builder_.resize(value, to);
}

ValueId Scalars::on_signed(Operation operation, unsigned bits, ValueId a, ValueId b) {
  const Width width = width_for(bits);
  return builder_.apply(operation, extend_sign(a, bits, width), extend_sign(b, bits, width));
}

ValueId Scalars::widen_half(unsigned bits, ValueId value) {
  return bits == half_bits ? builder_.apply(Operation::from_half, value) : value;
}

// A float has enough bits that rounding twice gives the right half, for everything but a fused multiply-add.
ValueId Scalars::on_floats(Operation operation, llvm::Type& type, std::span<const ValueId> operands) {
  std::array<ValueId, max_operation_operands> widened{no_value, no_value, no_value};
  for (std::size_t index = 0; index < operands.size(); ++index) {
    widened[index] = widen_half(type.getScalarSizeInBits(), operands[index]);
    if (type.isHalfTy() && operation == Operation::fused_multiply_add) {
      widened[index] = builder_.apply(Operation::to_double, widened[index]);
    }
  }
  const ValueId result = builder_.apply(operation, widened[0], widened[1], widened[2]);
  return type.isHalfTy() ? builder_.apply(Operation::to_half, result) : result;
}

ValueId Scalars::math(MathFunction function, llvm::Type& type, ValueId a, ValueId b) {
  const unsigned bits = type.getScalarSizeInBits();
  const ValueId result = builder_.pure({.opcode = Opcode::math,
                                        .variant = static_cast<std::uint8_t>(function),
                                        .width = width_for(bits),
                                        .operands = {widen_half(bits, a), widen_half(bits, b)}},
                                       width_for(bits));
  return type.isHalfTy() ? builder_.apply(Operation::to_half, result) : result;
}

ValueId Scalars::unary_minus(llvm::Type& type, ValueId a) {
  return with_constant(Operation::bit_xor, a, sign_bit(type.getScalarSizeInBits()));
}

ValueId Scalars::remainder(Operation division, unsigned bits, ValueId a, ValueId b) {
  const std::uint64_t divisor = builder_.constant_in(b).value_or(0);
  const bool is_unsigned = division == Operation::unsigned_divide;
  if (is_unsigned && std::has_single_bit(divisor)) {
    return with_constant(Operation::bit_and, a, divisor - 1);
  }
  const ValueId quotient = is_unsigned ? builder_.apply(division, a, b) : on_signed(division, bits, a, b);
  const ValueId result = builder_.apply(Operation::subtract, a, builder_.apply(Operation::multiply, quotient, b));
  return truncate(result, bits);
}

ValueId Scalars::binary(unsigned opcode, llvm::Type& type, ValueId a, ValueId b) {
  if (const auto operation = float_operation(opcode)) {
    return on_floats(*operation, type, std::array{a, b});
  }
  const unsigned bits = type.getScalarSizeInBits();
  if (const auto operation = integer_operation(opcode)) {
    if (llvm::Instruction::isBitwiseLogicOp(opcode)) {
      return builder_.apply(*operation, a, b);
    }
    return truncate(builder_.apply(*operation, integer_of(a, bits), integer_of(b, bits)), bits);
  }
  switch (opcode) {
    case llvm::Instruction::FRem:
      return math(MathFunction::fmod, type, a, b);
    case llvm::Instruction::SDiv:
      return truncate(on_signed(Operation::signed_divide, bits, a, b), bits);
    case llvm::Instruction::URem:
      return remainder(Operation::unsigned_divide, bits, a, b);
    case llvm::Instruction::SRem:
      return remainder(Operation::signed_divide, bits, a, b);
    default:
      return truncate(builder_.apply(Operation::shift_right_signed, extend_sign(a, bits, width_for(bits)), b), bits);
  }
}

ValueId Scalars::compare_floats(Predicate predicate, ValueId a, ValueId b) {
  switch (predicate) {
    case Predicate::FCMP_FALSE:
      return builder_.narrow(0);
    case Predicate::FCMP_OEQ:
      return builder_.apply(Operation::float_equal, a, b);
    case Predicate::FCMP_UNE:
      return builder_.apply(Operation::float_not_equal, a, b);
    case Predicate::FCMP_OLT:
      return builder_.apply(Operation::float_less, a, b);
    case Predicate::FCMP_OLE:
      return builder_.apply(Operation::float_less_or_equal, a, b);
    case Predicate::FCMP_OGT:
    case Predicate::FCMP_OGE:
      return compare_floats(llvm::CmpInst::getSwappedPredicate(predicate), b, a);
    case Predicate::FCMP_ONE:
      return builder_.apply(Operation::bit_or, compare_floats(Predicate::FCMP_OLT, a, b),
                            compare_floats(Predicate::FCMP_OGT, a, b));
    case Predicate::FCMP_ORD:
      return builder_.apply(Operation::bit_and, compare_floats(Predicate::FCMP_OEQ, a, a),
                            compare_floats(Predicate::FCMP_OEQ, b, b));
    default:
      return negation_of(compare_floats(llvm::CmpInst::getInversePredicate(predicate), a, b));
  }
}

ValueId Scalars::compare(Predicate predicate, unsigned bits, ValueId a, ValueId b) {
  if (llvm::CmpInst::isFPPredicate(predicate)) {
    return compare_floats(predicate, widen_half(bits, a), widen_half(bits, b));
  }
  switch (predicate) {
    case Predicate::ICMP_EQ:
      return builder_.apply(Operation::equal, a, b);
    case Predicate::ICMP_NE:
      return builder_.apply(Operation::not_equal, a, b);
    case Predicate::ICMP_ULT:
      return builder_.apply(Operation::unsigned_less, a, b);
    case Predicate::ICMP_ULE:
      return builder_.apply(Operation::unsigned_less_or_equal, a, b);
    case Predicate::ICMP_SLT:
      return on_signed(Operation::signed_less, bits, a, b);
    case Predicate::ICMP_SLE:
      return on_signed(Operation::signed_less_or_equal, bits, a, b);
    default:
      return compare(llvm::CmpInst::getSwappedPredicate(predicate), bits, b, a);
  }
}

// Saturates.
ValueId Scalars::to_integer(bool is_signed, unsigned from_bits, unsigned to_bits, ValueId a) {
  const Width width = width_for(to_bits);
  const Operation narrow = is_signed ? Operation::to_int : Operation::to_uint;
  const Operation wide = is_signed ? Operation::to_long : Operation::to_ulong;
  const ValueId whole = builder_.apply(width == Width::wide ? wide : narrow, widen_half(from_bits, a));
  if (to_bits == bits_in(width)) {
    return whole;
  }
  if (!is_signed) {
    return truncate(with_constant(Operation::unsigned_min, whole, ones(to_bits)), to_bits);
  }
  const ValueId lowered = with_constant(Operation::signed_min, whole, sign_bit(to_bits) - 1);
  return truncate(with_constant(Operation::signed_max, lowered, -sign_bit(to_bits)), to_bits);
}

// An integer that a float can't hold exactly is beyond every half.
ValueId Scalars::from_integer(bool is_signed, unsigned from_bits, llvm::Type& to, ValueId a) {
  const ValueId whole = is_signed ? extend_sign(a, from_bits, width_for(from_bits)) : integer_of(a, from_bits);
  const bool is_int = is_signed || from_bits < bits_in(Width::narrow);
  if (to.isDoubleTy()) {
    return builder_.apply(is_int ? Operation::signed_to_double : Operation::unsigned_to_double, whole);
  }
  const ValueId single = builder_.apply(is_int ? Operation::signed_to_float : Operation::unsigned_to_float, whole);
  return to.isHalfTy() ? builder_.apply(Operation::to_half, single) : single;
}

ValueId Scalars::cast(unsigned opcode, llvm::Type& from, llvm::Type& to, ValueId a) {
  const unsigned from_bits = from.getScalarSizeInBits();
  const unsigned to_bits = to.getScalarSizeInBits();
  switch (opcode) {
    case llvm::Instruction::Trunc:
      return truncate(a, to_bits);
    case llvm::Instruction::ZExt:
      return builder_.resize(integer_of(a, from_bits), width_for(to_bits));
    case llvm::Instruction::SExt:
      return truncate(extend_sign(a, from_bits, width_for(to_bits)), to_bits);
    case llvm::Instruction::FPToSI:
    case llvm::Instruction::FPToUI:
      return to_integer(opcode == llvm::Instruction::FPToSI, from_bits, to_bits, a);
    case llvm::Instruction::SIToFP:
    case llvm::Instruction::UIToFP:
      return from_integer(opcode == llvm::Instruction::SIToFP, from_bits, to, a);
    case llvm::Instruction::FPTrunc:
      return builder_.apply(to.isHalfTy() ? Operation::to_half : Operation::to_float, a);
    default:
      return to.isDoubleTy() ? builder_.apply(Operation::to_double, widen_half(from_bits, a))
                             : widen_half(from_bits, a);
  }
}

ValueId Scalars::funnel(bool is_left, unsigned bits, std::span<const ValueId> operands) {
  const ValueId high = operands[0];
  const ValueId low = operands[1];
  const Width width = width_for(bits);
  if (is_left && bits == bits_in(width)) {
    return builder_.apply(Operation::funnel_left, high, low, operands[2]);
  }
  const ValueId count = remainder(Operation::unsigned_divide, bits, operands[2], builder_.constant(width, bits));
  // The other side moves by one and then the rest, so that a count of zero leaves nothing of it.
  const ValueId rest = builder_.apply(Operation::subtract, builder_.constant(width, bits - 1), count);
  const Operation main = is_left ? Operation::shift_left : Operation::shift_right;
  const Operation other = is_left ? Operation::shift_right : Operation::shift_left;
  const ValueId kept = builder_.apply(main, is_left ? high : low, count);
  const ValueId drawn_in = builder_.apply(other, with_constant(other, is_left ? low : high, 1), rest);
  return truncate(builder_.apply(Operation::bit_or, kept, drawn_in), bits);
}

// Swaps neighbouring units, then neighbouring pairs of them, and so on.
ValueId Scalars::reverse(ValueId value, unsigned bits, unsigned unit) {
  const unsigned full = bits_in(width_for(bits));
  for (; unit < full / 2; unit *= 2) {
    const std::uint64_t even_units = UINT64_MAX / ((std::uint64_t{1} << unit) + 1);
    const ValueId up = with_constant(Operation::shift_left, with_constant(Operation::bit_and, value, even_units), unit);
    const ValueId down =
        with_constant(Operation::bit_and, with_constant(Operation::shift_right, value, unit), even_units);
    value = builder_.apply(Operation::bit_or, up, down);
  }
  value = builder_.apply(Operation::funnel_left, value, value, builder_.constant(width_for(bits), full / 2));
  return with_constant(Operation::shift_right, value, full - bits);
}

// Each class is a range of bit patterns.
ValueId Scalars::classify(llvm::Type& type, ValueId value, std::uint64_t classes) {
  const llvm::fltSemantics& format = type.getFltSemantics();
  const std::uint64_t sign = sign_bit(type.getScalarSizeInBits());
  const std::uint64_t normal = llvm::APFloat::getSmallestNormalized(format).bitcastToAPInt().getZExtValue();
  const std::uint64_t infinity = llvm::APFloat::getInf(format).bitcastToAPInt().getZExtValue();
  const std::uint64_t quiet = infinity + normal / 2;
  struct Class {
    unsigned positive, negative;
    std::uint64_t first, end;
  };
  const ValueId magnitude = with_constant(Operation::bit_and, value, sign - 1);
  ValueId result = builder_.narrow(0);
  for (const Class& each :
       {Class{llvm::fcPosZero, llvm::fcNegZero, 0, 1}, Class{llvm::fcPosSubnormal, llvm::fcNegSubnormal, 1, normal},
        Class{llvm::fcPosNormal, llvm::fcNegNormal, normal, infinity},
        Class{llvm::fcPosInf, llvm::fcNegInf, infinity, infinity + 1},
        Class{llvm::fcSNan, llvm::fcSNan, infinity + 1, quiet}, Class{llvm::fcQNan, llvm::fcQNan, quiet, sign}}) {
    const bool wants_positive = (classes & each.positive) != 0;
    const bool wants_negative = (classes & each.negative) != 0;
    if (wants_positive || wants_negative) {
      const ValueId tested = wants_positive && wants_negative ? magnitude : value;
      const ValueId distance = with_constant(Operation::subtract, tested, each.first + (wants_positive ? 0 : sign));
      result = builder_.apply(Operation::bit_or, result,
                              with_constant(Operation::unsigned_less, distance, each.end - each.first));
    }
  }
  return result;
}

ValueId Scalars::intrinsic(llvm::Intrinsic::ID id, llvm::Type& type, llvm::Type& result,
                           std::span<const ValueId> operands) {
  if (const auto operation = float_intrinsic(id)) {
    return on_floats(*operation, type, operands);
  }
  const unsigned bits = type.getScalarSizeInBits();
  const Width width = width_for(bits);
  const ValueId a = operands.front();
  const ValueId b = operands.back();
  switch (id) {
    case llvm::Intrinsic::fabs:
      return with_constant(Operation::bit_and, a, sign_bit(bits) - 1);
    case llvm::Intrinsic::copysign:
      return builder_.apply(Operation::bit_or, with_constant(Operation::bit_and, a, sign_bit(bits) - 1),
                            with_constant(Operation::bit_and, b, sign_bit(bits)));
    case llvm::Intrinsic::is_fpclass:
      return classify(type, a, builder_.constant_in(b).value_or(0));
    case llvm::Intrinsic::fptosi_sat:
    case llvm::Intrinsic::fptoui_sat:
      return to_integer(id == llvm::Intrinsic::fptosi_sat, bits, result.getScalarSizeInBits(), a);
    case llvm::Intrinsic::abs:
      return truncate(builder_.apply(Operation::absolute, extend_sign(a, bits, width)), bits);
    case llvm::Intrinsic::smin:
      return truncate(on_signed(Operation::signed_min, bits, a, b), bits);
    case llvm::Intrinsic::smax:
      return truncate(on_signed(Operation::signed_max, bits, a, b), bits);
    case llvm::Intrinsic::umin:
      return builder_.apply(Operation::unsigned_min, a, b);
    case llvm::Intrinsic::umax:
      return builder_.apply(Operation::unsigned_max, a, b);
    case llvm::Intrinsic::ctlz:
      return with_constant(Operation::subtract, builder_.apply(Operation::count_leading_zeros, a),
                           bits_in(width) - bits);
    case llvm::Intrinsic::cttz: {
      const ValueId below_lowest = builder_.apply(Operation::bit_and, with_constant(Operation::subtract, a, 1),
                                                  with_constant(Operation::bit_xor, a, ones(bits)));
      return builder_.apply(Operation::count_set_bits, below_lowest);
    }
    case llvm::Intrinsic::ctpop:
      return builder_.apply(Operation::count_set_bits, a);
    case llvm::Intrinsic::bswap:
      return reverse(a, bits, 8);
    case llvm::Intrinsic::bitreverse:
      return reverse(a, bits, 1);
    case llvm::Intrinsic::fshl:
    case llvm::Intrinsic::fshr:
      return funnel(id == llvm::Intrinsic::fshl, bits, operands);
    case llvm::Intrinsic::expect:
    case llvm::Intrinsic::expect_with_probability:
      return a;
    default:
      refuse("the intrinsic " + llvm::Intrinsic::getBaseName(id));
  }
}

std::vector<ValueId> Scalars::repack(std::span<const ValueId> pieces, unsigned from_bits, unsigned to_bits) {
  if (from_bits == to_bits) {
    return {pieces.begin(), pieces.end()};
  }
  std::vector<ValueId> results;
  for (std::size_t start = 0; start < pieces.size() * from_bits; start += to_bits) {
    ValueId result = builder_.constant(width_for(to_bits), 0);
    for (std::size_t piece = start / from_bits; piece * from_bits < start + to_bits; ++piece) {
      const std::size_t first_shared = std::max(start, piece * from_bits);
      const ValueId lowered =
          with_constant(Operation::shift_right, integer_of(pieces[piece], from_bits), first_shared - piece * from_bits);
      const ValueId raised =
          with_constant(Operation::shift_left, builder_.resize(lowered, width_for(to_bits)), first_shared - start);
      result = builder_.apply(Operation::bit_or, result, raised);
    }
    results.push_back(truncate(result, to_bits));
  }
  return results;
}

}  // namespace clmimic::sim
