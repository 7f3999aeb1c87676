// A kernel's register program for one shape of fragment. It never changes once it is made.
#pragma once

#include "sim/engine/planning/traits.hpp"
#include "sim/engine/planning/uniformity.hpp"
#include "sim/engine/step.hpp"

namespace clmimic::sim {

// What a launch asks of a plan that costs time, and is left out otherwise.
struct PlanOptions {
  // As in FaultRules.
  std::uint32_t least_alignment = 0;
  std::uint32_t greatest_alignment = 0;
  // If the kernel's pointers start out aligned, most accesses can be seen to stay so.
  bool has_aligned_arguments = false;
  bool first_lane_wins = false;

  auto operator<=>(const PlanOptions&) const = default;
};

struct Plan {
  struct PlacedInput {
    Input input;
    Slot slot;
    Width width;
  };

  Plan(KernelCode code, const ControlFlow& flow, const KernelTraits& traits, const FragmentShape& shape,
       const PlanOptions& options);

  std::vector<Step> steps;
  std::vector<Access> accesses;
  std::vector<Service> services;

  // Those that are set once for a launch, and the ids, which change from one fragment to the next.
  std::vector<PlacedInput> launch_inputs;
  std::vector<PlacedInput> id_inputs;

  std::uint32_t uniform_bytes = 0;
  // In each chunk.
  std::uint32_t register_bytes = 0;
};

}  // namespace clmimic::sim
