// Gets the engine its machine code, from the cache or the compiler.
#pragma once

#include "sim/engine/launch.hpp"

namespace clmimic::sim {

// Throws a Failure if the setting has no such value.
MachineCodeSource chosen_translator();

}  // namespace clmimic::sim
