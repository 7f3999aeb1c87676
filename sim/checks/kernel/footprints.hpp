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
  bool spend(std::uint32_t lanes, bool writes, bool is_in_loop);
  // Once it is false it stays so, and machine code may run such accesses.
  [[nodiscard]] bool may_trace(bool is_in_loop) const { return is_traced_ && (!is_in_loop || left_for_loops_ > 0); }

 private:
  bool is_traced_ = false;
  // In the effort of work_meter.hpp.
  std::int64_t left_for_loops_ = 1 << 21;
  // For reads and for writes.
  std::array<std::uint64_t, 2> lanes_{};
  std::array<std::uint64_t, 2> accesses_{};
};

}  // namespace clmimic::sim
