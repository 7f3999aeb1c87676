#include "sim/compiler/lowering/code_builder.hpp"

#include <algorithm>

namespace clmimic::sim {
namespace {

bool is_commutative(Operation operation) {
  using enum Operation;
  return operation == add || operation == multiply || operation == bit_and || operation == bit_or ||
         operation == bit_xor || operation == equal || operation == not_equal;
}

}  // namespace

std::size_t CodeBuilder::ExpressionHash::operator()(const Expression& expression) const noexcept {
  std::size_t hash = expression.variant;
  for (const ValueId operand : expression.operands) {
    hash = hash * 0x9e3779b97f4a7c15U + operand;
  }
  return hash;
}

CodeBuilder::CodeBuilder(KernelCode& code, std::vector<BlockShape> shapes) : code_(code), shapes_(std::move(shapes)) {
  code_.blocks.resize(shapes_.size());
}

ValueId CodeBuilder::new_value(Width width, BlockId block) {
  code_.value_widths.push_back(width);
  facts_.push_back({.block = block, .at_most = all_ones(width)});
  return static_cast<ValueId>(facts_.size() - 1);
}

ValueId CodeBuilder::constant(Width width, std::uint64_t bits) {
  bits &= all_ones(width);
  const auto [known, is_new] = constants_[static_cast<std::size_t>(width)].try_emplace(bits);
  if (is_new) {
    known->second = new_value(width, no_block);
    facts_.back().constant = facts_.back().at_most = bits;
    code_.inputs.push_back({.bits = bits, .value = known->second});
  }
  return known->second;
}

ValueId CodeBuilder::input(Input input, Width width) {
  const auto [known, is_new] = inputs_.try_emplace({input.kind, input.index, input.bits, width});
  if (is_new) {
    input.value = known->second = new_value(width, no_block);
    code_.inputs.push_back(input);
  }
  return known->second;
}

ValueId CodeBuilder::add_parameter(BlockId block, Width width) {
  return code_.blocks[block].parameters.emplace_back(new_value(width, block));
}

void CodeBuilder::promise_at_most(ValueId value, std::uint64_t limit) {
  facts_[value].at_most = std::min(facts_[value].at_most, limit);
}

ValueId CodeBuilder::resize(ValueId value, Width width) {
  if (width_of(value) == width) {
    return value;
  }
  return apply(width == Width::wide ? Operation::zero_extend : Operation::truncate, value);
}

ValueId CodeBuilder::apply(Operation operation, ValueId a, ValueId b, ValueId c) {
  // A constant goes last, so that the rules look for it in one place.
  if (is_commutative(operation) &&
      std::pair(constant_in(a).has_value(), a) > std::pair(constant_in(b).has_value(), b)) {
    std::swap(a, b);
  }
  const ValueId last = c != no_value ? c : b != no_value ? b : a;
  const Expression expression{Opcode::operation, static_cast<std::uint8_t>(operation), width_of(last), {a, b, c}};
  const OperationShape& shape = shape_of(operation, expression.width);

  std::array<std::uint64_t, max_operation_operands> known{};
  std::size_t known_count = 0;
  while (known_count < shape.operand_count && constant_in(expression.operands[known_count])) {
    known[known_count] = *constant_in(expression.operands[known_count]);
    ++known_count;
  }
  if (known_count == shape.operand_count) {
    return constant(shape.result, evaluate(operation, expression.width, known));
  }
  if (const ValueId simpler = simplify(expression); simpler != no_value) {
    return simpler;
  }
  const ValueId result = place(expression, shape.result);
  promise_at_most(result, bound_of(expression, shape.result));
  return result;
}

ValueId CodeBuilder::pure(Instruction instruction, Width result) {
  Expression expression{instruction.opcode, instruction.variant, instruction.width};
  std::ranges::copy(instruction.operands, expression.operands.begin());
  return place(expression, result);
}

std::vector<ValueId> CodeBuilder::emit(Instruction instruction, std::size_t result_count, Width result) {
  while (instruction.results.size() < result_count) {
    instruction.results.push_back(new_value(result, current_));
  }
  return code_.blocks[current_].instructions.emplace_back(std::move(instruction)).results;
}

ValueId CodeBuilder::place(const Expression& expression, Width result) {
  const BlockId block = outermost_place(expression);
  const auto [known, is_new] = computed_.try_emplace(expression);
  if (!is_new && is_available(known->second, block)) {
    return known->second;
  }
  known->second = new_value(result, block);
  facts_.back().definition = expression;

  std::vector<Instruction>& instructions = code_.blocks[block].instructions;
  instructions.insert(instructions.end() - (block == current_ ? 0 : 1),
                      {.opcode = expression.opcode,
                       .variant = expression.variant,
                       .width = expression.width,
                       .operands = {expression.operands.begin(), std::ranges::find(expression.operands, no_value)},
                       .results = {known->second}});
  return known->second;
}

BlockId CodeBuilder::outermost_place(const Expression& expression) const {
  BlockId after_operands = 0;
  for (const ValueId operand : expression.operands) {
    if (operand != no_value && facts_[operand].block != no_block) {
      after_operands = std::max(after_operands, facts_[operand].block + 1);
    }
  }
  BlockId block = current_;
  while (shapes_[block].loop_header != no_block && after_operands <= shapes_[block].loop_header) {
    block = shapes_[block].loop_preheader;
  }
  return block;
}

bool CodeBuilder::is_available(ValueId value, BlockId block) const {
  const BlockShape& home = shapes_[facts_[value].block];
  const BlockShape& here = shapes_[block];
  return home.dominates_from <= here.dominates_from && here.dominates_to <= home.dominates_to && block <= home.loop_end;
}

}  // namespace clmimic::sim
