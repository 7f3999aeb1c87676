// Changes to a kernel's code that suit it to the engine's steps.
#pragma once

#include "sim/engine/planning/uniformity.hpp"
#include "sim/engine/step.hpp"

namespace clmimic::sim {

// Null for inputs and parameters. Valid until an instruction is added or removed.
std::vector<const Instruction*> find_definitions(const KernelCode& code);

// By value.
using Constants = std::vector<std::optional<std::uint64_t>>;
Constants find_constants(const KernelCode& code);

// By value.
std::vector<std::uint32_t> count_uses(const KernelCode& code);

// Drops the instructions, parameters and inputs that nothing with an effect depends on.
void remove_dead_code(KernelCode& code, const ControlFlow& flow);

// Lets each access do its own address arithmetic. Its `detail` then indexes the result, and its offset gives way to one
// operand for each of the mode's terms.
std::vector<AddressMode> fold_addresses(KernelCode& code, const Uniformity& uniformity);

// Joins pairs of operations where operations.def has a row for both together.
void fuse_operations(KernelCode& code, const Uniformity& uniformity);

}  // namespace clmimic::sim
