// Decides when a plan has run long enough to be worth machine code, and gets it. Any thread may call these.
//
// Translating takes milliseconds, and most kernels of a test suite run for microseconds. So it waits until the steps
// have taken half as long as it will. A look in the cache is much cheaper, and comes much sooner.
#pragma once

#include <atomic>

#include "sim/engine/launch.hpp"
#include "sim/engine/native/native_plan.hpp"

namespace clmimic::sim {

class Translation {
 public:
  Translation(const Plan& plan, const ControlFlow& flow, const LaneLayout& layout);

  // Null until there is machine code.
  [[nodiscard]] const NativePlan* result() const { return result_.load(std::memory_order_acquire); }

  // Counts what a launching thread has spent on steps, and looks or translates if that is due. Other threads go on.
  void advance(const MachineCodeSource& translator, std::uint64_t effort);

 private:
  static constexpr std::uint64_t never = UINT64_MAX;

  // Returns the effort at which to try again.
  std::uint64_t try_to_translate(const MachineCodeSource& translator);

  const Plan& plan_;
  const ControlFlow& flow_;
  LaneLayout layout_;
  std::atomic<std::uint64_t> effort_ = 0;
  // A thread that sets it to `never` has what follows to itself.
  std::atomic<std::uint64_t> due_at_;
  std::unique_ptr<NativePlan> native_;
  RegionSet request_;
  std::atomic<const NativePlan*> result_ = nullptr;
};

}  // namespace clmimic::sim
