// A kernel's register program for one shape of fragment. It never changes once it is made.
#pragma once

#include "sim/engine/planning/traits.hpp"
#include "sim/engine/planning/uniformity.hpp"
#include "sim/engine/step.hpp"

namespace clmimic::sim {

struct Plan {
  struct PlacedInput {
    Input input;
    Slot slot;
    Width width;
  };

  Plan(KernelCode code, const ControlFlow& flow, const KernelTraits& traits, const FragmentShape& shape);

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
