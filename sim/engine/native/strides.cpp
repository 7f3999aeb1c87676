#include "sim/engine/native/strides.hpp"

#include <algorithm>

namespace clmimic::sim {
namespace {

using Stride = std::optional<std::int64_t>;

class StrideSearch {
 public:
  StrideSearch(const Plan& plan, const Constants& constants)
      : plan_(plan), constants_(constants), strides_(constants.size()), is_met_(constants.size()) {
    for (const Input& input : plan.code.inputs) {
      meet(input.value, input.kind == Input::Kind::local_id && input.index == 0 ? 1 : 0);
    }
    while (std::exchange(has_changed_, false)) {
      for (BlockId id = 0; id < plan.code.blocks.size(); ++id) {
        for (const Instruction& instruction : plan.code.blocks[id].instructions) {
          visit(instruction);
        }
      }
    }
  }

  Strides take() { return std::move(strides_); }

 private:
  // Larger ones say nothing useful about an address, and their products could overflow.
  static constexpr std::int64_t greatest = 1 << 20;

  // A value starts with the first stride that comes to it, and loses it if another does.
  void meet(ValueId value, Stride stride) {
    if (!plan_.uniformity.varies(value)) {
      stride = 0;
    } else if ((stride && std::abs(*stride) > greatest) || (is_met_[value] && strides_[value] != stride)) {
      stride = std::nullopt;
    }
    has_changed_ |= !is_met_[value] || strides_[value] != stride;
    is_met_[value] = true;
    strides_[value] = stride;
  }

  void visit(const Instruction& instruction) {
    if (instruction.opcode == Opcode::jump) {
      const BlockId target = instruction.targets[0];
      for (std::size_t index = 0; index < instruction.operands.size(); ++index) {
        meet(plan_.code.blocks[target].parameters[index],
             plan_.uniformity.merges_lanes(target) ? std::nullopt : strides_[instruction.operands[index]]);
      }
    }
    for (const ValueId result : instruction.results) {
      meet(result, of_result(instruction));
    }
  }

  [[nodiscard]] Stride of_result(const Instruction& instruction) const {
    const bool has_level_operands =
        std::ranges::all_of(instruction.operands, [&](ValueId operand) { return strides_[operand] == 0; });
    if (instruction.opcode == Opcode::operation) {
      return has_level_operands ? 0 : of_operation(instruction);
    }
    const bool is_shared =
        instruction.space != AddressSpace::private_memory && instruction.space != AddressSpace::generic;
    return instruction.opcode == Opcode::load && is_shared && has_level_operands ? Stride(0) : std::nullopt;
  }

  [[nodiscard]] Stride of_operation(const Instruction& instruction) const {
    const auto operand = [&](std::size_t index) { return strides_[instruction.operands[index]]; };
    const auto sum = [](Stride a, Stride b, int sign = 1) { return a && b ? Stride(*a + sign * *b) : std::nullopt; };
    switch (instruction.operation()) {
      case Operation::zero_extend:
      case Operation::sign_extend:
      case Operation::truncate:
        return operand(0);
      case Operation::add:
        return sum(operand(0), operand(1));
      case Operation::subtract:
        return sum(operand(0), operand(1), -1);
      case Operation::add_three:
        return sum(sum(operand(0), operand(1)), operand(2));
      case Operation::multiply:
        return of_product(instruction, false);
      case Operation::shift_left:
        return of_product(instruction, true);
      case Operation::multiply_add:
        return sum(operand(2), of_product(instruction, false));
      case Operation::multiply_subtract:
        return sum(operand(2), of_product(instruction, false), -1);
      case Operation::shift_left_add:
        return sum(operand(2), of_product(instruction, true));
      default:
        return std::nullopt;
    }
  }

  // Of the first two operands.
  [[nodiscard]] Stride of_product(const Instruction& instruction, bool is_shift) const {
    const Stride stride = strides_[instruction.operands[0]];
    if (stride == 0 && strides_[instruction.operands[1]] == 0) {
      return 0;
    }
    const std::optional<std::uint64_t> constant = constants_[instruction.operands[1]];
    if (!stride || !constant) {
      return std::nullopt;
    }
    const std::uint64_t factor = is_shift ? std::uint64_t{1} << *constant % bits_in(instruction.width) : *constant;
    const std::int64_t signed_factor =
        instruction.width == Width::wide ? static_cast<std::int64_t>(factor) : static_cast<std::int32_t>(factor);
    return signed_factor >= -greatest && signed_factor <= greatest ? Stride(*stride * signed_factor) : std::nullopt;
  }

  const Plan& plan_;
  const Constants& constants_;
  Strides strides_;
  std::vector<bool> is_met_;
  bool has_changed_ = false;
};

}  // namespace

Strides expect_strides(const Plan& plan, const Constants& constants, bool has_runs) {
  if (has_runs) {
    return StrideSearch(plan, constants).take();
  }
  Strides strides(constants.size());
  for (ValueId value = 0; value < strides.size(); ++value) {
    strides[value] = plan.uniformity.varies(value) ? Stride() : 0;
  }
  return strides;
}

}  // namespace clmimic::sim
