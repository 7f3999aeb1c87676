// A plan's steps, with machine code in place of its regions.
#pragma once

#include <atomic>
#include <deque>

#include "sim/engine/native/machine_code.hpp"
#include "sim/engine/plan.hpp"

namespace clmimic::sim {

struct NativePlan {
  // The exit of lanes that have finished.
  static constexpr StepId no_step = UINT32_MAX;

  struct Entry {
    RegionFunction function = nullptr;
    StepId first = 0;
    StepId end = 0;
    std::vector<StepId> exits;
    // Whether it leaves out steps that trace footprints: outside loops, and in them.
    std::array<bool, 2> skips_tracing{};
    // Counts the accesses that the code has left to the steps, less what it has gained by the others.
    mutable std::atomic<std::int64_t> debt = 0;
  };

  // An access that machine code may leave to the steps.
  struct Fallback {
    struct Staged {
      Slot slot;
      Width width;
      std::uint8_t place;
    };

    std::span<const Step> steps;
    std::vector<Staged> values;
  };

  // Fills in `request`, which is what it needs translated.
  NativePlan(const Plan& plan, const ControlFlow& flow, const LaneLayout& layout, RegionSet& request);

  void install(std::unique_ptr<MachineCode> machine_code);

  // They have the same numbers as the plan's.
  std::vector<Step> steps;
  std::deque<Entry> entries;
  // By step. Null unless a region starts there.
  std::vector<const Entry*> entry_at;
  std::vector<Fallback> fallbacks;
  std::unique_ptr<MachineCode> code;
};

}  // namespace clmimic::sim
