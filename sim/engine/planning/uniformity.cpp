#include "sim/engine/planning/uniformity.hpp"

#include <algorithm>
#include <optional>

namespace clmimic::sim {
namespace {

bool depends_on_lane(const Instruction& instruction, const FragmentShape& shape) {
  if (instruction.opcode != Opcode::load) {
    return !is_pure(instruction.opcode);
  }
  if (shape.has_one_lane()) {
    return false;
  }
  const AddressSpace space = instruction.space;
  return space == AddressSpace::local ? !shape.has_one_group()
                                      : space != AddressSpace::global && space != AddressSpace::constant;
}

// Lanes that meet at a block were last together at its dominator, or, if they have left a loop since, at the start of
// that loop. They can have come by different edges, or at different times, only through a divergent branch from there
// on.
BlockId last_time_together(const ControlFlow& flow, BlockId block) {
  return std::min(flow.dominator(block), flow.outermost_loop_between(flow.dominator(block), block));
}

}  // namespace

Uniformity::Uniformity(const KernelCode& code, const ControlFlow& flow, const FragmentShape& shape)
    : varies_(code.value_widths.size()), merges_lanes_(code.blocks.size()) {
  for (const Input& input : code.inputs) {
    varies_[input.value] = (input.kind == Input::Kind::group_id && !shape.has_one_group_id[input.index]) ||
                           (input.kind == Input::Kind::local_id && !shape.has_one_local_id[input.index]);
  }
  while (has_changed_) {
    has_changed_ = false;
    spread(code, flow, shape);
  }
}

void Uniformity::mark(ValueId value) {
  has_changed_ |= !varies_[value];
  varies_[value] = true;
}

void Uniformity::spread(const KernelCode& code, const ControlFlow& flow, const FragmentShape& shape) {
  const auto varies = [&](ValueId value) -> bool { return varies_[value]; };
  const auto mark_all = [&](const std::vector<ValueId>& values) {
    std::ranges::for_each(values, [&](ValueId value) { mark(value); });
  };
  std::optional<BlockId> last_divergence;
  for (BlockId id = 0; id < code.blocks.size(); ++id) {
    const Block& block = code.blocks[id];
    // The lanes in a loop go round it together.
    if (!flow.is_header(id) && last_divergence >= last_time_together(flow, id)) {
      merges_lanes_[id] = true;
      mark_all(block.parameters);
    }
    for (const Instruction& instruction : block.instructions) {
      if (depends_on_lane(instruction, shape) || std::ranges::any_of(instruction.operands, varies)) {
        mark_all(instruction.results);
      }
    }
    const Instruction& last = block.terminator();
    for (std::size_t index = 0; index < last.operands.size(); ++index) {
      if (varies(last.operands[index]) && last.opcode == Opcode::branch) {
        last_divergence = id;
      } else if (varies(last.operands[index])) {
        mark(code.blocks[last.targets[0]].parameters[index]);
      }
    }
  }
}

}  // namespace clmimic::sim
