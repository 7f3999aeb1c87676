#include "sim/engine/planning/targets.hpp"

namespace clmimic::sim {

Targets::Targets(const KernelCode& code) : by_value_(code.value_widths.size()) {
  trace_values(code);
  for (const Block& block : code.blocks) {
    for (const Instruction& instruction : block.instructions) {
      const TargetSet arguments = arguments_of(code, instruction);
      read_arguments_ |= instruction.reads() ? arguments : 0;
      written_arguments_ |= instruction.writes() ? arguments : 0;
    }
  }
}

void Targets::trace_values(const KernelCode& code) {
  for (const Input& input : code.inputs) {
    by_value_[input.value] = input.kind == Input::Kind::constant ? only_target(input.bits) : UINT64_MAX;
  }
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (BlockId id = 0; id < code.blocks.size(); ++id) {
      for (const Instruction& instruction : code.blocks[id].instructions) {
        const std::vector<ValueId>& operands = instruction.operands;
        for (const ValueId result : instruction.results) {
          by_value_[result] =
              instruction.is(Operation::select) ? by_value_[operands[1]] | by_value_[operands[2]] : UINT64_MAX;
        }
        for (std::size_t index = 0; instruction.opcode == Opcode::jump && index < operands.size(); ++index) {
          TargetSet& parameter = by_value_[code.blocks[instruction.targets[0]].parameters[index]];
          has_changed |= (by_value_[operands[index]] & ~parameter) != 0 && instruction.targets[0] <= id;
          parameter |= by_value_[operands[index]];
        }
      }
    }
  }
}

TargetSet Targets::arguments_of(const KernelCode& code, const Instruction& instruction) const {
  TargetSet arguments = 0;
  if (is_image_access(instruction.opcode)) {
    arguments = of(instruction);
  } else if (is_access(instruction.opcode) && instruction.space != AddressSpace::local &&
             instruction.space != AddressSpace::private_memory) {
    for (std::size_t allocation = 0; allocation < code.objects.size(); ++allocation) {
      const MemoryObject& object = code.objects[allocation];
      const bool is_reached = (of(instruction) & only_target(allocation)) != 0;
      arguments |= is_reached && object.kind == MemoryObject::Kind::argument ? only_target(object.index) : 0;
    }
  }
  return arguments;
}

}  // namespace clmimic::sim
