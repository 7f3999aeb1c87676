// Calls a region's machine code, and makes the accesses that it leaves to the steps. Each batch has one.
#pragma once

#include <exception>

#include "sim/engine/fragment.hpp"

namespace clmimic::sim {

// In place of a region's first step.
const Step* region_step(const Step* step, Fragment& fragment);

class RegionRunner : RegionCall {
 public:
  RegionRunner() : RegionCall{} {}

  void forget_job() { native_ = nullptr; }
  const Step* run(const Step* step, Fragment& fragment);

 private:
  static void interpret_for(RegionCall& call, std::uint32_t access, std::uint32_t chunk, std::uint64_t lanes) noexcept;

  void prepare(const BatchState& batch);
  void fall_back(const NativePlan::Fallback& fallback, std::uint32_t chunk, std::uint64_t lanes);
  const Step* leave(const NativePlan::Entry& entry, std::uint32_t taken);

  const NativePlan* native_ = nullptr;
  Fragment* fragment_ = nullptr;
  std::vector<RegionObject> objects_;
  std::array<LaneSet, max_region_exits> exits_{};
  std::uint64_t fallbacks_ = 0;
  // Nothing can be thrown through machine code.
  std::exception_ptr failure_;
};

}  // namespace clmimic::sim
