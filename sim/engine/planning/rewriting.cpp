#include "sim/engine/planning/rewriting.hpp"

#include <algorithm>
#include <optional>

namespace clmimic::sim {
namespace {

class Liveness {
 public:
  Liveness(const KernelCode& code, const ControlFlow& flow)
      : is_live_(code.value_widths.size()), definitions_(find_definitions(code)), origins_(is_live_.size()) {
    for (BlockId id = 0; id < code.blocks.size(); ++id) {
      const Block& block = code.blocks[id];
      for (std::size_t index = 0; index < block.parameters.size(); ++index) {
        origins_[block.parameters[index]] = {id, index};
      }
      for (const Instruction& instruction : block.instructions) {
        if (!is_pure(instruction.opcode) && instruction.opcode != Opcode::jump) {
          mark_operands(instruction);
        }
      }
    }
    while (!unvisited_.empty()) {
      const ValueId value = unvisited_.back();
      unvisited_.pop_back();
      if (const auto [block, index] = origins_[value]; block != 0) {
        for (const BlockId from : flow.predecessors(block)) {
          mark(code.blocks[from].terminator().operands[index]);
        }
      } else if (definitions_[value] != nullptr) {
        mark_operands(*definitions_[value]);
      }
    }
  }

  [[nodiscard]] bool is_dead(ValueId value) const { return !is_live_[value]; }

 private:
  void mark(ValueId value) {
    if (!is_live_[value]) {
      is_live_[value] = true;
      unvisited_.push_back(value);
    }
  }

  void mark_operands(const Instruction& instruction) {
    for (const ValueId operand : instruction.operands) {
      mark(operand);
    }
  }

  std::vector<bool> is_live_;
  std::vector<const Instruction*> definitions_;
  // A parameter's block and place. The entry block has no parameters.
  std::vector<std::pair<BlockId, std::size_t>> origins_;
  std::vector<ValueId> unvisited_;
};

// Splits offsets into a constant, a few uniform terms and at most one that varies.
class AddressSplitter {
 public:
  struct Split {
    AddressMode mode;
    std::vector<ValueId> uniform_values{};
    ValueId index = no_value;
  };

  AddressSplitter(const KernelCode& code, const Uniformity& uniformity)
      : uniformity_(uniformity), definitions_(find_definitions(code)), constants_(find_constants(code)) {}

  [[nodiscard]] Split split(ValueId offset) const {
    Split result{};
    add(result, offset, 1, 0);
    return result;
  }

 private:
  // Fails, with the split unchanged, only if there is no room for the value as one term.
  bool add(Split& split, ValueId value, std::uint64_t scale, int depth) const {
    constexpr int max_depth = 8;
    if (constants_[value]) {
      split.mode.displacement += *constants_[value] * scale;
      return true;
    }
    const Instruction* definition = definitions_[value];
    if (definition != nullptr && depth < max_depth) {
      Split deeper = split;
      if (add_operands(deeper, *definition, scale, depth + 1)) {
        split = std::move(deeper);
        return true;
      }
    }
    Term term{.scale = scale};
    if (definition != nullptr && definition->width == Width::narrow &&
        (definition->is(Operation::sign_extend) || definition->is(Operation::zero_extend))) {
      term.kind = definition->is(Operation::sign_extend) ? Term::Kind::signed_narrow : Term::Kind::unsigned_narrow;
      value = definition->operands[0];
    }
    return add_term(split, value, term);
  }

  bool add_operands(Split& split, const Instruction& definition, std::uint64_t scale, int depth) const {
    const std::vector<ValueId>& operands = definition.operands;
    if (definition.is(Operation::add) || definition.is(Operation::subtract)) {
      return add(split, operands[0], scale, depth) &&
             add(split, operands[1], definition.is(Operation::add) ? scale : -scale, depth);
    }
    if (definition.is(Operation::multiply) && constants_[operands[1]]) {
      return add(split, operands[0], scale * *constants_[operands[1]], depth);
    }
    if (definition.is(Operation::shift_left) && constants_[operands[1]]) {
      return add(split, operands[0], scale << (*constants_[operands[1]] % 64), depth);
    }
    return false;
  }

  bool add_term(Split& split, ValueId value, const Term& term) const {
    AddressMode& mode = split.mode;
    if (!uniformity_.varies(value)) {
      if (mode.uniform_count == mode.uniform.size()) {
        return false;
      }
      mode.uniform[mode.uniform_count++] = term;
      split.uniform_values.push_back(value);
      return true;
    }
    if (mode.index || term.scale == 0 || term.scale > AddressMode::max_index_scale) {
      return false;
    }
    mode.index = term;
    split.index = value;
    return true;
  }

  const Uniformity& uniformity_;
  std::vector<const Instruction*> definitions_;
  Constants constants_;
};

struct Fusion {
  Operation inner;
  Operation outer;
  Operation both;
};

constexpr std::array fusions{
    Fusion{Operation::multiply, Operation::add, Operation::multiply_add},
    Fusion{Operation::add, Operation::add, Operation::add_three},
    Fusion{Operation::bit_xor, Operation::bit_xor, Operation::xor_three},
    Fusion{Operation::bit_or, Operation::bit_or, Operation::or_three},
    Fusion{Operation::bit_and, Operation::bit_xor, Operation::and_xor},
    Fusion{Operation::bit_and, Operation::bit_or, Operation::and_or},
    Fusion{Operation::bit_xor, Operation::bit_and, Operation::xor_and},
    Fusion{Operation::shift_left, Operation::bit_xor, Operation::shift_left_xor},
    Fusion{Operation::shift_left, Operation::bit_or, Operation::shift_left_or},
    Fusion{Operation::shift_left, Operation::add, Operation::shift_left_add},
    Fusion{Operation::shift_right, Operation::bit_xor, Operation::shift_right_xor},
    Fusion{Operation::shift_right, Operation::bit_and, Operation::shift_right_and},
    Fusion{Operation::multiply, Operation::subtract, Operation::multiply_subtract},
    Fusion{Operation::float_add, Operation::float_add, Operation::float_add_three},
    Fusion{Operation::float_multiply, Operation::float_multiply, Operation::float_multiply_three},
    Fusion{Operation::float_add, Operation::float_multiply, Operation::float_add_multiply},
    Fusion{Operation::float_subtract, Operation::float_multiply, Operation::float_subtract_multiply},
    Fusion{Operation::float_multiply, Operation::float_add, Operation::float_multiply_add},
};

void fuse(Instruction& outer, std::size_t side, const Instruction& inner) {
  const auto* fusion =
      std::ranges::find_if(fusions, [&](const Fusion& row) { return inner.is(row.inner) && outer.is(row.outer); });
  if (fusion == fusions.end() || (outer.is(Operation::subtract) && side == 0)) {
    return;
  }
  outer.variant = static_cast<std::uint8_t>(fusion->both);
  outer.operands = {inner.operands[0], inner.operands[1], outer.operands[1 - side]};
}

}  // namespace

Constants find_constants(const KernelCode& code) {
  Constants constants(code.value_widths.size());
  for (const Input& input : code.inputs) {
    if (input.kind == Input::Kind::constant) {
      constants[input.value] = input.bits;
    }
  }
  return constants;
}

std::vector<std::uint32_t> count_uses(const KernelCode& code) {
  std::vector<std::uint32_t> uses(code.value_widths.size());
  for (const Block& block : code.blocks) {
    for (const Instruction& instruction : block.instructions) {
      for (const ValueId operand : instruction.operands) {
        ++uses[operand];
      }
    }
  }
  return uses;
}

std::vector<const Instruction*> find_definitions(const KernelCode& code) {
  std::vector<const Instruction*> definitions(code.value_widths.size());
  for (const Block& block : code.blocks) {
    for (const Instruction& instruction : block.instructions) {
      for (const ValueId result : instruction.results) {
        definitions[result] = &instruction;
      }
    }
  }
  return definitions;
}

void remove_dead_code(KernelCode& code, const ControlFlow& flow) {
  const Liveness liveness(code, flow);
  for (Block& block : code.blocks) {
    std::erase_if(block.instructions, [&](const Instruction& instruction) {
      return is_pure(instruction.opcode) && liveness.is_dead(instruction.results.front());
    });
    if (Instruction& jump = block.instructions.back(); jump.opcode == Opcode::jump) {
      const std::vector<ValueId>& parameters = code.blocks[jump.targets[0]].parameters;
      for (std::size_t index = 0; index < parameters.size(); ++index) {
        jump.operands[index] = liveness.is_dead(parameters[index]) ? no_value : jump.operands[index];
      }
      std::erase(jump.operands, no_value);
    }
  }
  for (Block& block : code.blocks) {
    std::erase_if(block.parameters, [&](ValueId parameter) { return liveness.is_dead(parameter); });
  }
  std::erase_if(code.inputs, [&](const Input& input) { return liveness.is_dead(input.value); });
}

std::vector<AddressMode> fold_addresses(KernelCode& code, const Uniformity& uniformity) {
  const AddressSplitter splitter(code, uniformity);
  std::vector<AddressMode> modes;
  for (Block& block : code.blocks) {
    for (Instruction& access : block.instructions) {
      if (!is_access(access.opcode)) {
        continue;
      }
      AddressSplitter::Split split = splitter.split(access.operands[1]);
      std::vector<ValueId>& terms = split.uniform_values;
      if (split.mode.index) {
        terms.push_back(split.index);
      }
      access.operands.insert(access.operands.erase(access.operands.begin() + 1), terms.begin(), terms.end());
      access.detail = static_cast<std::uint32_t>(modes.size());
      modes.push_back(split.mode);
    }
  }
  return modes;
}

void fuse_operations(KernelCode& code, const Uniformity& uniformity) {
  const std::vector<const Instruction*> definitions = find_definitions(code);
  const std::vector<std::uint32_t> uses = count_uses(code);
  for (Block& block : code.blocks) {
    for (Instruction& outer : block.instructions) {
      for (std::size_t side = 0; side < 2 && outer.opcode == Opcode::operation && outer.operands.size() == 2; ++side) {
        const ValueId value = outer.operands[side];
        const Instruction* inner = definitions[value];
        const bool is_near =
            inner != nullptr && !std::less()(inner, block.instructions.data()) && std::less()(inner, &outer);
        if (is_near && uses[value] == 1 && uniformity.varies(value) == uniformity.varies(outer.results.front())) {
          fuse(outer, side, *inner);
        }
      }
    }
  }
}

}  // namespace clmimic::sim
