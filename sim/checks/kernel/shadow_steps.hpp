// The steps for the instructions that a ShadowedKernel adds, where the engine's own will not do.
#pragma once

#include "sim/engine/step.hpp"

namespace clmimic::sim {

// The `variant` of a shadow's store.
enum class ShadowStore : std::uint8_t {
  // To local or private memory.
  plain,
  // It may reach memory that outlives the launch.
  guarded,
  // Only by the lanes that have something unset, since others may be updating the same word.
  unset_lanes,
};

inline bool is_shadow_store(const Instruction& instruction, ShadowStore kind) {
  return instruction.is_shadow && instruction.opcode == Opcode::store &&
         instruction.variant == static_cast<std::uint8_t>(kind);
}

// For a check_set, or an access to an image's shadow.
StepFunction shadow_service_step(Opcode opcode);
const Step* shadow_image_step(const Step* step, Fragment& fragment);

// `detail` is an access. The first comes just before the step that makes it, and skips that if it would change nothing.
const Step* shadow_guard_step(const Step* step, Fragment& fragment);
const Step* unset_lanes_store_step(const Step* step, Fragment& fragment);

}  // namespace clmimic::sim
