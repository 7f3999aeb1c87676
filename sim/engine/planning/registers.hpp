// Gives each value a slot.
//
// An operation writes every lane of a chunk, active or not. That is safe because a value keeps its slot from its
// definition to its last use in the order of the blocks, and lanes only ever wait further on in that order. The copies
// that a jump makes write only the active lanes, which lets a parameter share a slot with what other lanes still use.
#pragma once

#include "sim/engine/planning/uniformity.hpp"
#include "sim/engine/step.hpp"

namespace clmimic::sim {

struct Registers {
  Registers(const KernelCode& code, const ControlFlow& flow, const Uniformity& uniformity);

  Slot add_slot(bool varies, Width width);

  // By value. Inputs have theirs to themselves, and come first.
  std::vector<Slot> slots;
  std::uint32_t uniform_bytes = 0;
  // In each chunk.
  std::uint32_t varying_bytes = 0;
};

}  // namespace clmimic::sim
