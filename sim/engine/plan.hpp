// A kernel's register program for one shape of fragment. It never changes once it is made.
#pragma once

#include "sim/checks/kernel/race_sites.hpp"
#include "sim/engine/planning/traits.hpp"
#include "sim/engine/planning/uniformity.hpp"
#include "sim/engine/step.hpp"

namespace clmimic::sim {

// What a launch asks of a plan that costs time, and is left out otherwise.
struct PlanOptions {
  bool first_lane_wins = false;
  bool checks_alignment = false;
  bool traces_footprints = false;
  bool checks_races = false;
  // Of all the kernel's pointers. Most accesses can be seen to keep it.
  std::uint32_t argument_alignment = 0;
  // By argument.
  TargetSet restricted_reads = 0;
  TargetSet restricted_writes = 0;
  // By allocation: those that share bytes with another.
  TargetSet aliased = 0;
  // From OwnPlaces.
  std::vector<bool> keeps_to_own_place = {};

  auto operator<=>(const PlanOptions&) const = default;
};

struct Plan {
  struct PlacedInput {
    Input input;
    Slot slot;
    Width width;
  };

  Plan(KernelCode original, const ControlFlow& flow, const KernelTraits& traits, const FragmentShape& shape,
       const PlanOptions& options);

  // As rewritten for the steps.
  KernelCode code;
  Uniformity uniformity;
  // By value.
  std::vector<Slot> slots;
  // Of each instruction in turn, and then the end.
  std::vector<StepId> instruction_starts;

  std::vector<Step> steps;
  // Of each block, and then the end.
  std::vector<StepId> block_starts;
  std::vector<Access> accesses;
  std::vector<Service> services;
  RaceSites race_sites;

  // Those that are set once for a launch, and the ids, which change from one fragment to the next.
  std::vector<PlacedInput> launch_inputs;
  std::vector<PlacedInput> id_inputs;

  std::uint32_t uniform_bytes = 0;
  // In each chunk.
  std::uint32_t register_bytes = 0;
  // The same without any shadows, which is what decides the number of lanes.
  std::uint32_t packed_register_bytes = 0;
};

}  // namespace clmimic::sim
