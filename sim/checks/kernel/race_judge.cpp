#include "sim/checks/kernel/race_judge.hpp"

namespace clmimic::sim {
namespace {

using Relation = Fault::Relation;

// Of the work-item that the cell names, if that is one whose access is not ordered before this one.
std::optional<Relation> relation_to(Cell earlier, std::uint32_t item, const Touch& touch, const RaceJudge& judge) {
  const std::uint32_t difference = earlier.item ^ item;
  if (earlier.item == unknown_item) {
    return std::nullopt;
  }
  if ((difference & judge.numbers.group_bits()) != 0) {
    return Relation::other_group;
  }
  if (difference == 0 || earlier.time() < touch.barrier_time) {
    return std::nullopt;
  }
  return difference < judge.job.code.wave_width ? Relation::same_wave : Relation::same_group;
}

// A site that has been forgotten may have written anything, the same value included.
bool write_the_same(const RaceSite* own, const RaceSite* other, Cell earlier, Relation relation) {
  const bool was_write = (earlier.stamp & (Cell::was_read | Cell::was_updated)) == 0;
  return own != nullptr && was_write && !own->common_value.empty() &&
         (other == nullptr || own->common_value == other->common_value) &&
         (own->is_common_to_groups || relation != Relation::other_group);
}

bool is_behind_lesser_barrier(Cell earlier, std::uint32_t item, const Touch& touch, const RaceJudge& judge) {
  const std::uint32_t difference = earlier.item ^ item;
  if ((earlier.stamp & Cell::by_several_groups) != 0 || (difference & judge.numbers.group_bits()) != 0) {
    return false;
  }
  // A read has its value before its work-item comes to a barrier, whatever memory that is for.
  const bool was_only_read = (earlier.stamp & (Cell::was_read | Cell::was_updated)) == Cell::was_read;
  return (was_only_read && judge.is_global && earlier.time() < touch.any_barrier_time) ||
         (difference < judge.job.code.wave_width && earlier.time() < touch.wave_time);
}

}  // namespace

ItemNumbers::ItemNumbers(const Range& range)
    : range_(range),
      local_id_bits_(std::bit_width(range.local_size[0] * range.local_size[1] * range.local_size[2] - 1)) {
  for (std::size_t dimension = 0; dimension < 3; ++dimension) {
    groups_[dimension] = (range.global_size[dimension] - 1) / range.local_size[dimension] + 1;
  }
}

WorkItem ItemNumbers::work_item(std::uint32_t number) const {
  std::uint64_t group = number >> local_id_bits_;
  std::uint64_t local_id = number & ~group_bits();
  Size3 id{};
  for (std::size_t dimension = 0; dimension < 3; ++dimension) {
    const std::uint64_t first = group % groups_[dimension] * range_.local_size[dimension];
    const std::uint64_t size = std::min(range_.local_size[dimension], range_.global_size[dimension] - first);
    id[dimension] = range_.offset[dimension] + first + local_id % size;
    group /= groups_[dimension];
    local_id /= size;
  }
  return {.z = id[2], .y = id[1], .x = id[0]};
}

bool RaceJudge::consider(const Touch& touch, unsigned lane, std::uint64_t address, Cell earlier) const {
  const std::uint32_t item = touch.item + lane;
  const std::optional<Relation> named = relation_to(earlier, item, touch, *this);
  const bool has_other_groups = (earlier.stamp & Cell::by_several_groups) != 0;
  const Relation relation = named.value_or(has_other_groups ? Relation::other_group : Relation::same_group);
  const RaceSite* own = job.plan.race_sites.find(touch.stamp & Cell::site_bits);
  const RaceSite* other = job.plan.race_sites.find(earlier.stamp & Cell::site_bits);
  if (is_behind_lesser_barrier(earlier, item, touch, *this) || write_the_same(own, other, earlier, relation) ||
      (handovers != nullptr && handovers->orders(earlier, item, is_global))) {
    return false;
  }
  const MappedObject& object = job.memory[touch.allocation];
  const std::uint64_t offset =
      is_global ? address - reinterpret_cast<std::uintptr_t>(object.data) : address % job.local_stride - object.place;
  const bool was_shared = (earlier.stamp & (Cell::was_read | Cell::was_updated)) != 0;
  const bool was_read = (earlier.stamp & Cell::was_read) != 0 && touch.kind != AccessKind::read;
  const AccessKind other_kind = !was_shared ? AccessKind::write
                                : was_read  ? AccessKind::read
                                            : AccessKind::atomic_update;
  // Otherwise the site is that of a later access, which the cell has in its place.
  const bool knows_site = other != nullptr && other->kind == other_kind && (named || earlier.item == unknown_item);
  observations.add_fault({.kind = Fault::Kind::race,
                          .item = numbers.work_item(item),
                          .site = job.plan.accesses[touch.access].site,
                          .writes = touch.kind == AccessKind::write || touch.kind == AccessKind::atomic_update,
                          .object = touch.allocation,
                          .offset = static_cast<std::int64_t>(offset),
                          .bytes = touch.bytes,
                          .other_site = knows_site ? std::optional(other->site) : std::nullopt,
                          .race = {.kind = touch.kind,
                                   .other_kind = other_kind,
                                   .other_item = named ? std::optional(numbers.work_item(earlier.item)) : std::nullopt,
                                   .relation = relation}});
  return true;
}

}  // namespace clmimic::sim
