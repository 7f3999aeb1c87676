// The functions that steps are made of. Those that are looked up are in the best instruction set that the CPU has.
#pragma once

#include "sim/engine/step.hpp"

namespace clmimic::sim {

// In arithmetic.cpp.
StepFunction operation_step(Operation operation, Width width, bool is_uniform);
// Writes only the active lanes.
StepFunction copy_step(Width width, bool is_uniform);
StepFunction branch_step();

// In transfers.cpp.
enum class Transfer : std::uint8_t { load, uniform_load, store };
StepFunction transfer_step(Transfer transfer, std::size_t element_bytes, std::size_t elements);

// In addressing.cpp. A store that only the first active lane of each wave makes.
const Step* first_lanes_store_step(const Step* step, Fragment& fragment);

// In atomics.cpp.
StepFunction atomic_step(Width width, AtomicOperation operation);

// In services.cpp.
StepFunction service_step(Opcode opcode);
// `detail` is a MathFunction.
StepFunction math_step(Width width);

// In control.cpp.
const Step* jump_step(const Step* step, Fragment& fragment);
const Step* polling_jump_step(const Step* step, Fragment& fragment);
const Step* uniform_branch_step(const Step* step, Fragment& fragment);
const Step* barrier_step(const Step* step, Fragment& fragment);
const Step* exit_step(const Step* step, Fragment& fragment);

}  // namespace clmimic::sim
