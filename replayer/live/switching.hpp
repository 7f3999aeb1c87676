// With --on-miss simulate: how a miss ends the replay of a process, and how its calls reach the simulator afterwards.
#pragma once

#include "icd/undone_work.hpp"
#include "replayer/live/replay.hpp"

namespace clmimic {

// Unwinds a call that the replay will not answer, with the lock held.
struct Miss {
  // For the user. Empty if another thread has already switched.
  std::string message;
};

// Switches unless that has been done, and ends the call in the simulator.
Word go_on_in_simulator(LiveCall& live, const Miss& miss);

// Switches as a miss would, for a function that is no call of the replay's. Returns the simulator's.
void* simulated_function(const std::string& name);

Word simulate_call(fallback::Simulation& simulation, CallId id, const Arguments& arguments, bool is_extension);

// For the layer's check of failed calls. It knows nothing until the switch.
const KernelKnowledge& simulated_kernels();

}  // namespace clmimic
