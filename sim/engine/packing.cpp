#include "sim/engine/packing.hpp"

#include <algorithm>
#include <bit>

#include "sim/engine/rounding.hpp"

namespace clmimic::sim {
namespace {

// A step costs about as much to start as to do four chunks, and is several times slower beyond the first-level cache.
constexpr std::uint32_t fewest_lanes = 64;
constexpr std::uint32_t register_budget = 40U << 10U;
// For all the groups of a batch.
constexpr std::uint32_t memory_budget = 512U << 10U;
// A group of this size fills a fragment well enough to have it alone, which makes all that it shares uniform.
constexpr std::uint32_t large_group = 128;
// So that a small range still has work for several cores.
constexpr std::uint64_t fewest_batches = 4;

// Whole waves, of which only the order is then left open. A few groups that may run for long are cut less finely.
std::uint32_t narrow_slice(const GroupBox& box, const KernelTraits& traits, std::uint32_t wave_width) {
  std::uint32_t width = std::max<std::uint32_t>(wave_width, chunk_lanes);
  while (traits.has_loops && box.groups() < large_group / width && 4 * width <= box.group_size()) {
    width *= 2;
  }
  return std::min(width, box.group_size());
}

}  // namespace

std::vector<GroupBox> boxes_of(const Range& range) {
  std::vector<GroupBox> boxes(1);
  for (std::size_t dimension = 0; dimension < 3; ++dimension) {
    const std::uint64_t whole = range.global_size[dimension] / range.local_size[dimension];
    const std::uint64_t rest = range.global_size[dimension] % range.local_size[dimension];
    for (std::size_t index = 0, known = boxes.size(); index < known; ++index) {
      boxes[index].count[dimension] = whole;
      boxes[index].local_size[dimension] = range.local_size[dimension];
      if (rest != 0) {
        GroupBox& edge = boxes.emplace_back(GroupBox(boxes[index]));
        edge.first[dimension] = whole;
        edge.count[dimension] = 1;
        edge.local_size[dimension] = rest;
      }
    }
  }
  std::erase_if(boxes, [](const GroupBox& box) { return box.groups() == 0; });
  return boxes;
}

void single_out_first_group(std::vector<GroupBox>& boxes) {
  GroupBox first = boxes.front();
  boxes.erase(boxes.begin());
  for (std::size_t dimension = 3; dimension-- > 0;) {
    GroupBox rest = first;
    ++rest.first[dimension];
    if (--rest.count[dimension] != 0) {
      boxes.insert(boxes.begin(), rest);
    }
    first.count[dimension] = 1;
  }
  first.runs_singly = true;
  boxes.insert(boxes.begin(), first);
}

Packing::Packing(const GroupBox& box, const KernelTraits& traits, std::uint32_t wave_width, const Launch& launch)
    : group_size_(box.group_size()),
      groups_(box.groups()),
      wave_width_(wave_width),
      uses_waves_(traits.uses_waves),
      keeps_waves_together_(traits.uses_waves || launch.has_lock_step_waves),
      widest_slice_(group_size_) {
  const bool polls = !traits.polling_loops.empty();
  const bool may_race = traits.may_race_locally || traits.may_race_globally;
  const bool is_short_wave = launch.runs_short_waves_singly && may_race && !uses_waves_ && group_size_ < wave_width;
  if (box.runs_singly || is_short_wave ||
      (traits.may_race_locally && !keeps_waves_together_ && group_size_ <= wave_width)) {
    widest_slice_ = 1;
  } else if (may_race || (polls && keeps_waves_together_)) {
    widest_slice_ = std::min(group_size_, wave_width);
  }
  if (std::optional<Dice> dice = launch.dice) {
    // The traits do not see a race between two writes. Looking for one at every launch would be slower.
    if (dice->one_in(2) && !polls) {
      widest_slice_ = std::min(widest_slice_, narrow_slice(box, traits, wave_width));
    }
    fewest_batches_ += dice->below(fewest_batches);
  }
  shuffles_slices_ = may_race && !launch.has_lock_step_waves;
  // A group that waits for another must be able to let it run, and barriers are counted by the batch.
  const bool is_alone = widest_slice_ >= large_group || (polls && (traits.has_barriers || keeps_waves_together_));
  for (std::size_t dimension = 0; dimension < 3; ++dimension) {
    shape_.has_one_group_id[dimension] = is_alone || box.count[dimension] == 1;
    shape_.has_one_local_id[dimension] = widest_slice_ == 1 || box.local_size[dimension] == 1;
  }
}

// In either plain order, work-items would always find what their neighbours on one side have written.
std::uint32_t Packing::slice_in_turn(std::uint32_t turn) const {
  if (!shuffles_slices_) {
    return turn;
  }
  return turn < slices / 2 ? 2 * turn + 1 : 2 * (turn - slices / 2);
}

void Packing::fit(const Footprint& footprint) {
  // Much of a large private array is never touched.
  constexpr std::uint32_t most_private_in_cache = 256;
  const std::uint32_t hot_bytes = footprint.registers + std::min(footprint.private_memory, most_private_in_cache) / 2;
  const std::uint32_t lanes =
      std::clamp(std::bit_floor(register_budget / std::max(hot_bytes, 1U)), fewest_lanes, max_lanes);

  const std::uint32_t unit = std::max<std::uint32_t>(chunk_lanes, keeps_waves_together_ ? wave_width_ : 1);
  slice_size =
      widest_slice_ <= lanes ? widest_slice_ : round_up(divide_up(group_size_, divide_up(group_size_, lanes)), unit);
  slice_lanes = uses_waves_ ? round_up(slice_size, wave_width_) : slice_size;
  slices = divide_up(group_size_, slice_size);

  if (!shape_.has_one_group()) {
    const std::uint64_t group_bytes =
        footprint.local_memory + std::uint64_t{slice_lanes} * footprint.private_memory + 1;
    const std::uint64_t shared_out =
        std::max<std::uint64_t>(groups_ / fewest_batches, divide_up(large_group, slice_lanes));
    const std::uint64_t most = std::min(
        {groups_ / fewest_batches_, shared_out, memory_budget / group_bytes, std::uint64_t{lanes / slice_lanes}});
    groups_per_batch = static_cast<std::uint32_t>(std::max<std::uint64_t>(most, 1));
  }
  chunks = divide_up<std::uint32_t>(groups_per_batch * slice_lanes, chunk_lanes);
}

}  // namespace clmimic::sim
