// Builds KernelCode, block by block in its final order. A pure instruction is simplified, shared with an equal one,
// and placed outside every loop that it can leave. That needs no analysis, because no operation can fail.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "sim/program/kernel_code.hpp"

namespace clmimic::sim {

constexpr BlockId no_block = UINT32_MAX;

struct BlockShape {
  // One block dominates another if its range holds the other's.
  std::uint32_t dominates_from = 0;
  std::uint32_t dominates_to = 0;
  // Of the innermost loop that it is in.
  BlockId loop_header = no_block;
  BlockId loop_end = no_block;
  BlockId loop_preheader = no_block;
};

class CodeBuilder {
 public:
  CodeBuilder(KernelCode& code, std::vector<BlockShape> shapes);

  void enter(BlockId block) { current_ = block; }

  ValueId constant(Width width, std::uint64_t bits);
  ValueId narrow(std::uint64_t bits) { return constant(Width::narrow, bits); }
  ValueId wide(std::uint64_t bits) { return constant(Width::wide, bits); }
  ValueId input(Input input, Width width);
  ValueId add_parameter(BlockId block, Width width);

  // The operation has the width of its last operand.
  ValueId apply(Operation operation, ValueId a, ValueId b = no_value, ValueId c = no_value);
  ValueId pure(Instruction instruction, Width result);
  std::vector<ValueId> emit(Instruction instruction, std::size_t result_count = 0, Width result = Width::narrow);

  // Extends with zeros, or truncates.
  ValueId resize(ValueId value, Width width);

  [[nodiscard]] Width width_of(ValueId value) const { return code_.value_widths[value]; }
  [[nodiscard]] std::optional<std::uint64_t> constant_in(ValueId value) const { return facts_[value].constant; }

  // For what can't be seen from the value's definition.
  void promise_at_most(ValueId value, std::uint64_t limit);

 private:
  struct Expression {
    Opcode opcode = Opcode::exit;
    std::uint8_t variant = 0;
    Width width = Width::narrow;
    std::array<ValueId, max_operation_operands> operands{no_value, no_value, no_value};

    [[nodiscard]] Operation operation() const { return static_cast<Operation>(variant); }
    [[nodiscard]] bool is(Operation which) const { return opcode == Opcode::operation && operation() == which; }
    bool operator==(const Expression&) const = default;
  };

  struct ExpressionHash {
    std::size_t operator()(const Expression& expression) const noexcept;
  };

  struct Facts {
    // None for an input.
    BlockId block = no_block;
    Expression definition{};
    std::optional<std::uint64_t> constant{};
    // Taken as unsigned.
    std::uint64_t at_most = 0;
  };

  ValueId new_value(Width width, BlockId block);
  ValueId place(const Expression& expression, Width result);
  [[nodiscard]] BlockId outermost_place(const Expression& expression) const;
  [[nodiscard]] bool is_available(ValueId value, BlockId block) const;

  // In simplification.cpp. Each gives no_value if it has nothing better.
  ValueId simplify(const Expression& expression);
  ValueId simplify_fused(ValueId a, ValueId b, ValueId c);
  ValueId simplify_with_constant(Operation operation, ValueId a, std::uint64_t b);
  ValueId simplify_division(Operation operation, ValueId a, std::uint64_t divisor);
  ValueId simplify_truncation(ValueId value, int depth);
  ValueId simplify_as_narrow(const Expression& expression);
  [[nodiscard]] std::uint64_t bound_of(const Expression& expression, Width result) const;
  [[nodiscard]] bool is_never_negative(ValueId value) const;

  KernelCode& code_;
  std::vector<BlockShape> shapes_;
  std::vector<Facts> facts_;
  std::unordered_map<Expression, ValueId, ExpressionHash> computed_;
  std::array<std::unordered_map<std::uint64_t, ValueId>, 2> constants_;
  std::map<std::tuple<Input::Kind, std::uint32_t, std::uint64_t, Width>, ValueId> inputs_;
  BlockId current_ = 0;
};

}  // namespace clmimic::sim
