// Writes the operations that compute the shadows of a kernel's values.
#pragma once

#include <map>
#include <optional>

#include "sim/program/kernel_code.hpp"

namespace clmimic::sim {

// Both forms are always written, and the removal of dead code keeps those that are needed. So floating-point
// arithmetic, where any unset bit spoils the whole result, takes one `or`. Each is no_value where it is surely zero.
struct Shadow {
  // Of the value's width.
  ValueId bits = no_value;
  // Of either width. It is zero only if `bits` is.
  ValueId any = no_value;
};

class ShadowValues {
 public:
  explicit ShadowValues(KernelCode& code);

  // Where the instructions go from now on. Returns where they went before.
  std::vector<Instruction>* write_to(std::vector<Instruction>* output) { return std::exchange(output_, output); }

  // For one of the kernel's own values.
  Shadow& operator[](ValueId value) { return shadows_[value]; }
  [[nodiscard]] std::optional<std::uint64_t> constant_in(ValueId value) const;
  [[nodiscard]] Width width_of(ValueId value) const { return code_.value_widths[value]; }

  // For a pure instruction, a ballot or a shuffle, some of whose operands have a shadow.
  void follow(const Instruction& instruction);

  ValueId new_value(Width width);
  ValueId constant(Width width, std::uint64_t bits);
  ValueId apply(Operation operation, ValueId a, ValueId b = no_value, ValueId c = no_value);
  ValueId emit(Instruction instruction, Width result);

  // These take and give no_value for zero.
  ValueId either(ValueId a, ValueId b);
  ValueId any_among(std::span<const ValueId> values);
  // Spoilt throughout unless `any` is zero.
  Shadow spoilt_if(ValueId any, Width width);
  ValueId spoil(ValueId bits);
  // Of the first `count` bytes, those for which `chosen` has a bit.
  ValueId spoil_bytes(ValueId bits, std::uint32_t chosen, unsigned count);

  // These never give no_value.
  ValueId bits_of(ValueId value);
  ValueId any_as(ValueId any, Width width);

 private:
  struct Definition {
    Operation operation = Operation::count;
    std::array<ValueId, 2> operands{};
  };

  Shadow follow_operation(const Instruction& instruction);
  Shadow follow_selection(ValueId condition, ValueId a, ValueId b);
  Shadow follow_product(ValueId a, ValueId b);
  Shadow carried(ValueId bits, ValueId any);
  Shadow moved(const Instruction& instruction);
  ValueId bits_of_and(ValueId a, ValueId a_bits, ValueId b, ValueId b_bits);
  ValueId bits_of_or(ValueId a, ValueId a_bits, ValueId b, ValueId b_bits);
  std::optional<Shadow> follow_blend(ValueId kept, ValueId changes);
  ValueId inverse(ValueId value);

  KernelCode& code_;
  std::vector<Instruction>* output_ = nullptr;
  std::vector<Shadow> shadows_;
  // Of the kernel's own operations with two operands.
  std::vector<Definition> definitions_;
  std::map<ValueId, std::uint64_t> values_of_constants_;
  std::map<std::pair<Width, std::uint64_t>, ValueId> constants_;
};

}  // namespace clmimic::sim
