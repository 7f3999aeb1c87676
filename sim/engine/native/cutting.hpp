// Chooses the regions of a plan that machine code can run with the same outcome as the steps.
//
// A region has one way in, holds loops only whole, and ends before any instruction that is left to the steps: barriers,
// atomics, images, mathematical functions and accesses that a check watches. Its units of lanes run one after another,
// so it also ends before an access that could see that order, unless each slice is within one unit.
#pragma once

#include "sim/engine/native/strides.hpp"
#include "sim/program/region.hpp"

namespace clmimic::sim {

// A plan, with what is known of it for one layout of lanes.
struct PlanSurvey {
  PlanSurvey(const Plan& surveyed, const ControlFlow& control_flow, const LaneLayout& lane_layout);

  // Its checks come first, and its own step last.
  [[nodiscard]] std::span<const Step> steps_of(std::uint32_t position) const;
  [[nodiscard]] const Access& access_at(std::uint32_t position) const {
    return plan.accesses[steps_of(position).back().detail];
  }
  [[nodiscard]] MemoryKind memory_kind_of(const Instruction& access) const;

  const Plan& plan;
  const ControlFlow& flow;
  LaneLayout layout;
  Constants constants;
  Strides strides;
  // An instruction's position counts those before it, in all blocks.
  std::vector<const Instruction*> instructions;
  std::vector<BlockId> block_at;
  // Of each block, and then the end.
  std::vector<std::uint32_t> block_positions;
};

struct Cut {
  // Positions.
  std::uint32_t first = 0;
  std::uint32_t end = 0;
  bool needs_whole_slices = false;
  // If so, it starts with it.
  bool has_loop = false;
};

std::vector<Cut> cut_into_regions(const PlanSurvey& survey);

}  // namespace clmimic::sim
