// What the launcher asks of the simulator's library, without starting it as a driver.
#pragma once

#include "icd/call_table.hpp"
#include "icd/findings/call_stack.hpp"

namespace clmimic {

struct SimulatorServices {
  // The extension function's name under which the library gives out the address of this structure.
  static constexpr const char* name = "clSimulatorServicesCLMIMIC";

  // For those in the environment. If it refuses them, it says why.
  bool (*accepts_settings)();
  // The names of the profiles that stand for their vendors, with commas between.
  const char* (*vendor_profiles)();
  // Prints a profile or a quirk, or all of them for an empty name. If it can't, it says why.
  bool (*print_profiles)(const char* name);
  // Has findings name a recorded call as the place of the calls that follow, and `stands_for` as the function.
  void (*impose_recorded_call)(CallStack stack, CallId stands_for);
};

}  // namespace clmimic
