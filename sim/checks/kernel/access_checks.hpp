// Chooses the steps that go before each access of a plan.
#pragma once

#include "sim/engine/job.hpp"

namespace clmimic::sim {

// The arguments that share bytes with another, where either may be written.
TargetSet find_aliases(const LaunchContext& context, const Targets& targets);

// What a launch asks of its plans.
PlanOptions plan_options_for(const LaunchContext& context, const Targets& targets);

class AccessChecks {
 public:
  // It sees the code before any rewriting. That keeps the order of the accesses, by which they are known here.
  AccessChecks(const KernelCode& code, const PlanOptions& options, const RaceSites& race_sites);

  [[nodiscard]] const std::vector<StepFunction>& before_access(std::size_t index) const { return of_accesses_[index]; }
  [[nodiscard]] const std::vector<StepFunction>& before_image_access(std::size_t index) const {
    return of_image_accesses_[index];
  }
  // Empty unless races or footprints are watched.
  [[nodiscard]] std::vector<AccessPart> used_parts(std::size_t index) const {
    return index < used_parts_.size() ? used_parts_[index] : std::vector<AccessPart>();
  }

 private:
  std::vector<std::vector<AccessPart>> used_parts_;
  std::vector<std::vector<StepFunction>> of_accesses_;
  std::vector<std::vector<StepFunction>> of_image_accesses_;
};

}  // namespace clmimic::sim
