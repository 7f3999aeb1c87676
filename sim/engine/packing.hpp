// How work-items are put into lanes.
//
// A batch is one or more groups, which one thread runs to the end. Each group is cut into slices, and a fragment holds
// the same slice of every group of the batch. Its lanes run in lock-step. The fragments of a batch take turns, each
// until its next barrier. Nothing here depends on the machine, so neither does the order in which things happen.
#pragma once

#include "sim/engine/launch.hpp"
#include "sim/engine/planning/traits.hpp"
#include "sim/engine/planning/uniformity.hpp"
#include "sim/program/lanes.hpp"

namespace clmimic::sim {

// Groups of one size. A range has several such boxes only if its last groups are smaller.
struct GroupBox {
  Size3 first{};
  Size3 count{};
  Size3 local_size{};
  // Its work-items run one at a time, which hides no missing barrier.
  bool runs_singly = false;
  // The first work-item of each group stands for all.
  bool is_merged = false;

  [[nodiscard]] std::uint64_t groups() const { return count[0] * count[1] * count[2]; }
  [[nodiscard]] std::uint32_t group_size() const {
    return is_merged ? 1 : static_cast<std::uint32_t>(local_size[0] * local_size[1] * local_size[2]);
  }
};

std::vector<GroupBox> boxes_of(const Range& range);

// Gives the first group a box of its own, whose work-items run one at a time.
void single_out_first_group(std::vector<GroupBox>& boxes);

// What a lane, and a group, cost in bytes.
struct Footprint {
  std::uint32_t registers = 0;
  std::uint32_t private_memory = 0;
  std::uint32_t local_memory = 0;
};

class Packing {
 public:
  Packing(const GroupBox& box, const KernelTraits& traits, std::uint32_t wave_width, const Launch& launch);

  [[nodiscard]] const FragmentShape& shape() const { return shape_; }
  [[nodiscard]] bool keeps_waves_together() const { return keeps_waves_together_; }

  // Sets the numbers below. The footprint is that of the plan for shape().
  void fit(const Footprint& footprint);

  [[nodiscard]] std::uint32_t slice_in_turn(std::uint32_t turn) const;

  // In work-items. The last slice of a group may have fewer.
  std::uint32_t slice_size = 0;
  // The same, with any padding.
  std::uint32_t slice_lanes = 0;
  std::uint32_t slices = 0;
  std::uint32_t groups_per_batch = 1;
  std::uint32_t chunks = 0;

 private:
  std::uint32_t group_size_;
  std::uint64_t groups_;
  std::uint32_t wave_width_;
  bool uses_waves_;
  bool keeps_waves_together_;
  // How many of a group's work-items may run in lock-step.
  std::uint32_t widest_slice_;
  bool shuffles_slices_ = false;
  // Groups in one batch run in lock-step, which hides that one may need another to have run.
  std::uint64_t fewest_batches_ = 1;
  FragmentShape shape_;
};

}  // namespace clmimic::sim
