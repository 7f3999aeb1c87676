// The builder's algebra. Most of it keeps index arithmetic in 32 bits, where a vector holds twice as many lanes.

#include <algorithm>
#include <bit>

#include "sim/compiler/lowering/code_builder.hpp"

namespace clmimic::sim {
namespace {

using enum Operation;

std::uint64_t ones_up_to(std::uint64_t value) { return value == 0 ? 0 : UINT64_MAX >> std::countl_zero(value); }

// The low bits of its result depend only on the low bits of its operands.
bool is_modular(Operation operation) {
  return operation == add || operation == subtract || operation == multiply || operation == bit_and ||
         operation == bit_or || operation == bit_xor;
}

bool is_integer_comparison(Operation operation) { return operation >= equal && operation <= signed_less_or_equal; }

// What does the same when no operand is negative.
Operation unsigned_form(Operation operation) {
  switch (operation) {
    case signed_divide:
      return unsigned_divide;
    case shift_right_signed:
      return shift_right;
    case sign_extend:
      return zero_extend;
    case signed_less:
      return unsigned_less;
    case signed_less_or_equal:
      return unsigned_less_or_equal;
    default:
      return operation;
  }
}

}  // namespace

bool CodeBuilder::is_never_negative(ValueId value) const {
  return value == no_value || facts_[value].at_most <= all_ones(width_of(value)) / 2;
}

std::uint64_t CodeBuilder::bound_of(const Expression& expression, Width result) const {
  const auto [first, second, third] = expression.operands;
  const std::uint64_t any = all_ones(result);
  const __uint128_t a = facts_[first].at_most;
  const __uint128_t b = second == no_value ? 0 : facts_[second].at_most;
  const bool is_b_known = second != no_value && constant_in(second);
  const auto capped = [any](__uint128_t bound) {
    return static_cast<std::uint64_t>(std::min<__uint128_t>(bound, any));
  };
  switch (expression.operation()) {
    case add:
      return capped(a + b);
    case multiply:
      return capped(a * b);
    case bit_and:
    case unsigned_min:
      return capped(std::min(a, b));
    case bit_or:
    case bit_xor:
      return ones_up_to(capped(a | b));
    case shift_left:
      return b < bits_in(result) ? capped(a << b) : any;
    case shift_right:
      return capped(is_b_known ? a >> (b % bits_in(result)) : a);
    case unsigned_divide:
      return is_b_known && b != 0 ? capped(a / b) : any;
    case zero_extend:
    case truncate:
      return capped(a);
    case select:
      return std::max(capped(b), facts_[third].at_most);
    case to_half:
      return UINT16_MAX;
    default:
      return any;
  }
}

ValueId CodeBuilder::simplify(const Expression& expression) {
  const Operation operation = expression.operation();
  const auto [a, b, c] = expression.operands;
  if (operation == select) {
    const std::optional<std::uint64_t> condition = constant_in(a);
    return b == c ? b : !condition ? no_value : *condition != 0 ? b : c;
  }
  if (operation == fused_multiply_add) {
    return simplify_fused(a, b, c);
  }
  if (operation == truncate) {
    return simplify_truncation(a, 0);
  }
  if (unsigned_form(operation) != operation && is_never_negative(a) && is_never_negative(b)) {
    return apply(unsigned_form(operation), a, b);
  }
  if (b == no_value || c != no_value) {
    return no_value;
  }
  if (const auto known = constant_in(b)) {
    if (const ValueId simpler = simplify_with_constant(operation, a, *known); simpler != no_value) {
      return simpler;
    }
  }
  return expression.width == Width::wide ? simplify_as_narrow(expression) : no_value;
}

// Clang contracts a difference by negating an operand.
ValueId CodeBuilder::simplify_fused(ValueId a, ValueId b, ValueId c) {
  const auto before_negation = [&](ValueId value) {
    const Expression& definition = facts_[value].definition;
    const bool flips_sign =
        definition.is(bit_xor) && constant_in(definition.operands[1]) == all_ones(definition.width) / 2 + 1;
    return flips_sign ? definition.operands[0] : no_value;
  };
  if (const ValueId subtracted = before_negation(c); subtracted != no_value) {
    return apply(fused_multiply_subtract, a, b, subtracted);
  }
  const ValueId factor = before_negation(a);
  return factor == no_value ? no_value : apply(fused_subtract_product, factor, b, c);
}

ValueId CodeBuilder::simplify_with_constant(Operation operation, ValueId a, std::uint64_t b) {
  const Width width = width_of(a);
  const Expression inner = facts_[a].definition;
  const bool nests = inner.is(operation) && constant_in(inner.operands[1]);
  switch (operation) {
    case subtract:
      return apply(add, a, constant(width, -b));
    case multiply:
      if (b <= 1) {
        return b == 0 ? constant(width, 0) : a;
      }
      break;
    case bit_and:
      if (const std::uint64_t possible = ones_up_to(facts_[a].at_most); (b & possible) == possible) {
        return a;
      }
      break;
    case add:
    case bit_or:
    case bit_xor:
    case shift_left:
    case shift_right:
    case shift_right_signed:
      if (b == 0) {
        return a;
      }
      break;
    case unsigned_divide:
    case signed_divide:
      return simplify_division(operation, a, b);
    default:
      break;
  }
  if (nests && is_modular(operation)) {
    return apply(operation, inner.operands[0], apply(operation, inner.operands[1], constant(width, b)));
  }
  return no_value;
}

ValueId CodeBuilder::simplify_division(Operation operation, ValueId a, std::uint64_t divisor) {
  const Width width = width_of(a);
  if (!std::has_single_bit(divisor) || divisor > all_ones(width) / 2) {
    return no_value;
  }
  const ValueId shift = constant(width, static_cast<std::uint64_t>(std::countr_zero(divisor)));
  if (operation == unsigned_divide) {
    return apply(shift_right, a, shift);
  }
  const ValueId sign = apply(shift_right_signed, a, constant(width, bits_in(width) - 1));
  return apply(shift_right_signed, apply(add, a, apply(bit_and, sign, constant(width, divisor - 1))), shift);
}

// Does the arithmetic in 32 bits if it started there. The wide instructions are dropped later if nothing needs them.
ValueId CodeBuilder::simplify_truncation(ValueId value, int depth) {
  constexpr int max_depth = 5;
  if (const auto known = constant_in(value)) {
    return narrow(*known);
  }
  const Expression inner = facts_[value].definition;
  if (inner.is(zero_extend) || inner.is(sign_extend)) {
    return inner.operands[0];
  }
  const bool is_short_shift = inner.is(shift_left) && facts_[inner.operands[1]].at_most < bits_in(Width::narrow);
  if (depth == max_depth || inner.opcode != Opcode::operation || !(is_modular(inner.operation()) || is_short_shift)) {
    return no_value;
  }
  const ValueId a = simplify_truncation(inner.operands[0], depth + 1);
  const ValueId b = a == no_value ? no_value : simplify_truncation(inner.operands[1], depth + 1);
  return b == no_value ? no_value : apply(inner.operation(), a, b);
}

// For a wide operation whose operands and result all fit in 32 bits.
ValueId CodeBuilder::simplify_as_narrow(const Expression& expression) {
  const Operation operation = expression.operation();
  const auto [a, b, unused] = expression.operands;
  const auto came_from = [&](ValueId value, Operation extension) {
    const std::uint64_t limit = extension == zero_extend ? UINT32_MAX : INT32_MAX;
    const bool is_small = constant_in(value) || facts_[value].definition.is(zero_extend);
    return facts_[value].definition.is(extension) || (is_small && facts_[value].at_most <= limit);
  };
  const auto narrowed = [&](Operation as) { return apply(as, resize(a, Width::narrow), resize(b, Width::narrow)); };
  const bool are_unsigned = came_from(a, zero_extend) && came_from(b, zero_extend);

  if (is_integer_comparison(operation)) {
    // Extending the sign keeps both orders.
    return are_unsigned || (came_from(a, sign_extend) && came_from(b, sign_extend)) ? narrowed(operation) : no_value;
  }
  if (operation == bit_and && constant_in(b).value_or(UINT64_MAX) <= UINT32_MAX) {
    const ValueId low = simplify_truncation(a, 0);
    return low == no_value ? no_value : apply(zero_extend, apply(bit_and, low, resize(b, Width::narrow)));
  }
  const bool is_shift = operation == shift_left || operation == shift_right;
  if (!are_unsigned || (is_shift && facts_[b].at_most >= bits_in(Width::narrow))) {
    return no_value;
  }
  // A quotient by zero differs only in how many of its bits are set.
  const bool fits = operation == unsigned_divide || bound_of(expression, Width::wide) <= UINT32_MAX;
  return fits ? apply(zero_extend, narrowed(operation)) : no_value;
}

}  // namespace clmimic::sim
