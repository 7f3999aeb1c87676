#include "sim/checks/kernel/shadow_values.hpp"

#include <bit>

#include "sim/checks/kernel/shadow_bits.hpp"

namespace clmimic::sim {
namespace {

using enum Operation;

Shadow exactly(ValueId bits) { return {bits, bits}; }

}  // namespace

ShadowValues::ShadowValues(KernelCode& code)
    : code_(code), shadows_(code.value_widths.size()), definitions_(shadows_.size()) {
  const std::vector<Input> inputs = code.inputs;
  for (const Input& input : inputs) {
    if (input.kind == Input::Kind::constant) {
      values_of_constants_[input.value] = input.bits;
      constants_[{width_of(input.value), input.bits}] = input.value;
    }
  }
  for (const Input& input : inputs) {
    if (input.kind == Input::Kind::unset) {
      const std::uint64_t within = UINT64_MAX >> (64 - 8 * std::max<unsigned>(input.size, 1));
      const std::uint64_t bits = input.may_be_padding ? within : within & spoilt_bits;
      shadows_[input.value] = exactly(constant(width_of(input.value), bits));
    }
  }
  for (const Block& block : code.blocks) {
    for (const Instruction& each : block.instructions) {
      if (each.opcode == Opcode::operation && each.operands.size() == 2) {
        definitions_[each.results.front()] = {each.operation(), {each.operands[0], each.operands[1]}};
      }
    }
  }
}

std::optional<std::uint64_t> ShadowValues::constant_in(ValueId value) const {
  const auto known = values_of_constants_.find(value);
  return known == values_of_constants_.end() ? std::nullopt : std::optional(known->second);
}

ValueId ShadowValues::new_value(Width width) {
  code_.value_widths.push_back(width);
  return static_cast<ValueId>(code_.value_widths.size() - 1);
}

ValueId ShadowValues::constant(Width width, std::uint64_t bits) {
  bits &= all_ones(width);
  const auto [known, is_new] = constants_.try_emplace({width, bits});
  if (is_new) {
    known->second = new_value(width);
    values_of_constants_[known->second] = bits;
    code_.inputs.push_back({.bits = bits, .value = known->second});
  }
  return known->second;
}

ValueId ShadowValues::emit(Instruction instruction, Width result) {
  instruction.results = {new_value(result)};
  return output_->emplace_back(std::move(instruction)).results.front();
}

ValueId ShadowValues::apply(Operation operation, ValueId a, ValueId b, ValueId c) {
  std::vector<ValueId> operands{a, b, c};
  std::erase(operands, no_value);
  const Width width = width_of(operands.back());
  const Width result = shape_of(operation, width).result;
  std::vector<std::uint64_t> known;
  for (const ValueId operand : operands) {
    if (const std::optional<std::uint64_t> bits = constant_in(operand)) {
      known.push_back(*bits);
    }
  }
  if (known.size() == operands.size()) {
    return constant(result, evaluate(operation, width, known));
  }
  return emit({.opcode = Opcode::operation,
               .variant = static_cast<std::uint8_t>(operation),
               .width = width,
               .operands = std::move(operands)},
              result);
}

ValueId ShadowValues::inverse(ValueId value) { return apply(bit_xor, value, constant(width_of(value), UINT64_MAX)); }

ValueId ShadowValues::bits_of(ValueId value) {
  return shadows_[value].bits != no_value ? shadows_[value].bits : constant(width_of(value), 0);
}

ValueId ShadowValues::any_as(ValueId any, Width width) {
  if (any == no_value) {
    return constant(width, 0);
  }
  if (width_of(any) == width) {
    return any;
  }
  return width == Width::wide ? apply(zero_extend, any) : apply(not_equal, any, constant(Width::wide, 0));
}

ValueId ShadowValues::either(ValueId a, ValueId b) {
  if (a == no_value || b == no_value || a == b) {
    return a == no_value ? b : a;
  }
  const Width width = std::min(width_of(a), width_of(b));
  const ValueId first = any_as(a, width);
  return apply(bit_or, first, any_as(b, width));
}

ValueId ShadowValues::any_among(std::span<const ValueId> values) {
  ValueId any = no_value;
  for (const ValueId value : values) {
    any = either(any, shadows_[value].any);
  }
  return any;
}

ValueId ShadowValues::spoil(ValueId bits) {
  return bits == no_value ? bits : apply(bit_and, bits, constant(width_of(bits), spoilt_bits));
}

ValueId ShadowValues::spoil_bytes(ValueId bits, std::uint32_t chosen, unsigned count) {
  std::uint64_t spared = UINT64_MAX;
  for (unsigned byte = 0; byte < count; ++byte) {
    spared ^= (chosen >> byte & 1U) * (std::uint64_t{UINT8_MAX} << 8 * byte);
  }
  return bits == no_value || spared == UINT64_MAX
             ? bits
             : apply(bit_and, bits, constant(width_of(bits), spoilt_bits | spared));
}

Shadow ShadowValues::spoilt_if(ValueId any, Width width) {
  if (any == no_value) {
    return {};
  }
  const ValueId truth = apply(not_equal, any, constant(width_of(any), 0));
  return {spoil(width == Width::wide ? apply(sign_extend, truth) : truth), any};
}

// A carry takes an unset bit to all those above it.
Shadow ShadowValues::carried(ValueId bits, ValueId any) {
  return {spoil(apply(bit_or, bits, apply(subtract, constant(width_of(bits), 0), bits))), any};
}

// A bit is set if either side is known to be zero there.
ValueId ShadowValues::bits_of_and(ValueId a, ValueId a_bits, ValueId b, ValueId b_bits) {
  const ValueId through_a = a_bits == no_value ? no_value : apply(bit_and, a_bits, either(b, b_bits));
  return either(through_a, b_bits == no_value ? no_value : apply(bit_and, b_bits, a));
}

ValueId ShadowValues::bits_of_or(ValueId a, ValueId a_bits, ValueId b, ValueId b_bits) {
  const ValueId not_a = inverse(a);
  return bits_of_and(not_a, a_bits, inverse(b), b_bits);
}

// `kept ^ ((kept ^ other) & mask)` takes each bit from one of the two, as `bitselect` does.
std::optional<Shadow> ShadowValues::follow_blend(ValueId kept, ValueId changes) {
  const Definition& masking = definitions_[changes];
  for (std::size_t side = 0; side < 2 && masking.operation == bit_and; ++side) {
    const auto& [operation, pair] = definitions_[masking.operands[side]];
    const ValueId mask = masking.operands[1 - side];
    if (operation == bit_xor && (pair[0] == kept || pair[1] == kept)) {
      const ValueId from_other = apply(bit_and, bits_of(pair[0] == kept ? pair[1] : pair[0]), mask);
      const ValueId from_kept = apply(bit_and, bits_of(kept), inverse(mask));
      return exactly(either(either(from_kept, from_other), shadows_[mask].bits));
    }
  }
  return std::nullopt;
}

Shadow ShadowValues::follow_selection(ValueId condition, ValueId a, ValueId b) {
  const Shadow of_choice = spoilt_if(shadows_[condition].any, width_of(a));
  const ValueId a_any = shadows_[a].any;
  const ValueId b_any = shadows_[b].any;
  if (a_any == no_value && b_any == no_value) {
    return of_choice;
  }
  const Width width = width_of(a_any == no_value ? b_any : a_any);
  const ValueId if_true = any_as(a_any, width);
  const ValueId any = apply(select, condition, if_true, any_as(b_any, width));
  const ValueId bits = apply(select, condition, bits_of(a), bits_of(b));
  return {either(bits, of_choice.bits), either(any, of_choice.any)};
}

// `b` is the one with no shadow, if either is. Integers are often multiplied by zero to mask them.
Shadow ShadowValues::follow_product(ValueId a, ValueId b) {
  const Shadow of_a = shadows_[a];
  const Width width = width_of(a);
  if (const Shadow of_b = shadows_[b]; of_b.any != no_value) {
    const ValueId bits = either(of_a.bits, of_b.bits);
    return carried(bits, either(of_a.any, of_b.any));
  }
  const std::uint64_t factor = constant_in(b).value_or(0);
  if (factor == 0) {
    const ValueId counts = apply(not_equal, b, constant(width, 0));
    return spoilt_if(apply(bit_and, any_as(of_a.any, Width::narrow), counts), width);
  }
  const ValueId shifted = apply(shift_left, of_a.bits, constant(width, std::countr_zero(factor)));
  // A wide one is mostly an index being scaled, from which no bit drops out.
  const ValueId any = width == Width::wide ? of_a.any : shifted;
  return std::has_single_bit(factor) ? Shadow{shifted, any} : carried(shifted, any);
}

// The shadow goes wherever the bits do. The last operand says where that is.
Shadow ShadowValues::moved(const Instruction& instruction) {
  Instruction twin = instruction;
  for (ValueId& operand : std::span(twin.operands).first(twin.operands.size() - 1)) {
    operand = bits_of(operand);
  }
  const Width width = width_of(instruction.results.front());
  const ValueId bits = emit(std::move(twin), width);
  return exactly(either(bits, spoilt_if(shadows_[instruction.operands.back()].any, width).bits));
}

Shadow ShadowValues::follow_operation(const Instruction& instruction) {
  const ValueId a = instruction.operands.front();
  const ValueId b = instruction.operands.back();
  const Shadow of_a = shadows_[a];
  const Shadow of_b = shadows_[b];
  switch (instruction.operation()) {
    case add:
    case subtract: {
      const ValueId bits = either(of_a.bits, of_b.bits);
      return carried(bits, either(of_a.any, of_b.any));
    }
    case multiply:
      return of_a.any != no_value ? follow_product(a, b) : follow_product(b, a);
    case bit_and:
      return exactly(bits_of_and(a, of_a.bits, b, of_b.bits));
    case bit_or:
      return exactly(bits_of_or(a, of_a.bits, b, of_b.bits));
    case bit_xor: {
      std::optional<Shadow> blend = follow_blend(a, b);
      blend = blend ? blend : follow_blend(b, a);
      return blend ? *blend : Shadow{either(of_a.bits, of_b.bits), either(of_a.any, of_b.any)};
    }
    case shift_left:
    case shift_right:
    case shift_right_signed:
    case funnel_left:
      return moved(instruction);
    case zero_extend:
    case sign_extend:
      return {apply(instruction.operation(), of_a.bits), of_a.any};
    case truncate:
      return exactly(apply(truncate, of_a.bits));
    case select:
      return follow_selection(a, instruction.operands[1], b);
    case to_half:
      return {apply(bit_and, spoilt_if(of_a.any, Width::narrow).bits, constant(Width::narrow, UINT16_MAX)), of_a.any};
    default:
      return spoilt_if(any_among(instruction.operands), width_of(instruction.results.front()));
  }
}

void ShadowValues::follow(const Instruction& instruction) {
  const ValueId result = instruction.results.front();
  Shadow shadow;
  if (instruction.opcode == Opcode::operation) {
    shadow = follow_operation(instruction);
  } else if (instruction.opcode == Opcode::shuffle) {
    shadow = moved(instruction);
  } else if (instruction.opcode == Opcode::ballot) {
    const ValueId votes = any_as(any_among(instruction.operands), Width::narrow);
    shadow = exactly(emit({.opcode = Opcode::ballot, .operands = {votes}}, Width::wide));
  } else {
    shadow = spoilt_if(any_among(instruction.operands), width_of(result));
  }
  shadows_[result] = shadow;
}

}  // namespace clmimic::sim
