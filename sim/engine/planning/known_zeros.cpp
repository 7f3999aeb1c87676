#include "sim/engine/planning/known_zeros.hpp"

#include <algorithm>
#include <bit>

namespace clmimic::sim {
namespace {

constexpr unsigned all_bits = 64;

class ZeroCounter {
 public:
  explicit ZeroCounter(const KernelCode& code)
      : code_(code), zeros_(code.value_widths.size(), all_bits), shift_counts_(zeros_.size()) {
    for (const Input& input : code.inputs) {
      const bool is_constant = input.kind == Input::Kind::constant;
      zeros_[input.value] = is_constant ? std::countr_zero(input.bits) : 0;
      shift_counts_[input.value] = is_constant ? input.bits % bits_in(code.value_widths[input.value]) : 0;
    }
  }

  // A loop's parameters start out as all zeros, and lose what a round of the loop does not keep.
  std::vector<std::uint8_t> count() && {
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (BlockId id = 0; id < code_.blocks.size(); ++id) {
        for (const Instruction& instruction : code_.blocks[id].instructions) {
          for (const ValueId result : instruction.results) {
            zeros_[result] = instruction.opcode == Opcode::operation ? of_operation(instruction) : 0;
          }
        }
        const Instruction& last = code_.blocks[id].terminator();
        has_changed |= last.opcode == Opcode::jump && pass_on(last) && last.targets[0] <= id;
      }
    }
    return std::move(zeros_);
  }

 private:
  [[nodiscard]] unsigned of_operation(const Instruction& instruction) const {
    using enum Operation;
    const auto of = [&](std::size_t operand) -> unsigned { return zeros_[instruction.operands[operand]]; };
    switch (instruction.operation()) {
      case add:
      case subtract:
      case bit_or:
      case bit_xor:
        return std::min(of(0), of(1));
      case bit_and:
        return std::max(of(0), of(1));
      case multiply:
        return std::min(of(0) + of(1), all_bits);
      case shift_left:
        return std::min(of(0) + shift_counts_[instruction.operands[1]], all_bits);
      case select:
        return std::min(of(1), of(2));
      case zero_extend:
      case sign_extend:
      case truncate:
        return of(0);
      default:
        return 0;
    }
  }

  // True if a parameter loses any.
  bool pass_on(const Instruction& jump) {
    bool has_lost = false;
    for (std::size_t index = 0; index < jump.operands.size(); ++index) {
      std::uint8_t& parameter = zeros_[code_.blocks[jump.targets[0]].parameters[index]];
      has_lost |= zeros_[jump.operands[index]] < parameter;
      parameter = std::min(parameter, zeros_[jump.operands[index]]);
    }
    return has_lost;
  }

  const KernelCode& code_;
  std::vector<std::uint8_t> zeros_;
  // Zero unless it is a constant.
  std::vector<std::uint8_t> shift_counts_;
};

}  // namespace

std::vector<std::uint8_t> count_known_zeros(const KernelCode& code) { return ZeroCounter(code).count(); }

}  // namespace clmimic::sim
