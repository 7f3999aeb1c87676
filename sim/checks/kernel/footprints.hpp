// How much of a launch's footprint is traced. What is left out can only hide a finding.
#pragma once

#include "sim/engine/launch.hpp"

namespace clmimic::sim {

// Tracing every lane can take ten times as long as the kernel, so a process has only so much of it for large launches.
bool can_afford_whole_footprint(const Range& range);
void pay_for_whole_footprint(std::uint64_t work);

// What a batch may still trace. It depends on nothing but the batch, so footprints are the same on every machine.
class TracingBudget {
 public:
  TracingBudget() = default;
  TracingBudget(std::uint64_t batch, std::uint64_t batches, bool is_whole);

  // Whether to trace one access by these lanes.
  bool spend(std::uint32_t lanes, bool writes);

 private:
  bool is_traced_ = false;
  // For reads and for writes.
  std::array<std::uint64_t, 2> lanes_{};
  std::array<std::uint64_t, 2> accesses_{};
};

}  // namespace clmimic::sim
