#pragma once

#include "sim/runtime/programs/kernel.hpp"

namespace clmimic::sim {

// Sets all that the profile and the build decide about how the engine runs a kernel.
void apply_settings(Launch& launch, const KernelOnDevice& kernel);
// Follows that.
void apply_seed(Launch& launch, Dice dice);

}  // namespace clmimic::sim
