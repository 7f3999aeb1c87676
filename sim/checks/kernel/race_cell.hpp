// What the race check remembers of an access, and when that is in conflict with a later one. Each piece of memory has
// two cells: one for the last write, and one for the reads and atomics, which many work-items may make at once.
//
// A work-item's number has its group above its local id. Time is counted for each batch, and so means nothing between
// groups. The functions have no branches, so that a loop over a chunk's lanes is vectorised.
#pragma once

#include "sim/checks/kernel/race_sites.hpp"
#include "sim/engine/steps/pattern.hpp"

namespace clmimic::sim {

constexpr std::uint32_t unknown_item = UINT32_MAX;

struct Cell {
  // The fields of a stamp, which is zero if nothing has happened.
  static constexpr std::uint32_t site_bits = RaceSites::last_number;
  static constexpr std::uint32_t was_read = 1U << 9U;
  static constexpr std::uint32_t was_updated = 1U << 10U;
  // There were others beside this work-item: in its group since its last barrier, or in other groups.
  static constexpr std::uint32_t by_several_items = 1U << 11U;
  static constexpr std::uint32_t by_several_groups = 1U << 12U;
  static constexpr unsigned time_shift = 13;
  static constexpr std::uint32_t last_time = UINT32_MAX >> time_shift;

  [[nodiscard]] std::uint32_t time() const { return stamp >> time_shift; }

  std::uint32_t item = 0;
  std::uint32_t stamp = 0;
};

// An access by some lanes of one chunk and one group.
struct Touch {
  // Of lane zero, or what the offsets are counted from: in the host's memory, or in the batch's local memory.
  std::uint64_t address;
  // Of lane zero, which need not be one of them.
  std::uint32_t item;
  std::uint32_t stamp;
  // The times of the last barrier for this memory, and of the last one of the wave.
  std::uint32_t barrier_time;
  std::uint32_t wave_time;
  // Indexes the plan's accesses.
  std::uint32_t access;
  std::uint32_t allocation;
  // For a scattered pattern: which of the offsets that come with the touches.
  std::uint32_t offsets;
  ChunkMask mask;
  std::uint8_t bytes;
  Pattern pattern;
  AccessKind kind;
};

// What is the same for all the lanes of a touch.
class Viewpoint {
 public:
  // `spans_groups` is false for local memory, where another group's cell is only a leftover.
  Viewpoint(const Touch& touch, std::uint32_t group_bits, bool spans_groups)
      : stamp_(touch.stamp),
        recent_(touch.barrier_time << Cell::time_shift),
        group_bits_(group_bits),
        spans_groups_(all_if(spans_groups)),
        conflicting_(touch.kind == AccessKind::atomic_read     ? 0
                     : touch.kind == AccessKind::read          ? Cell::was_updated
                     : touch.kind == AccessKind::atomic_update ? Cell::was_read
                                                               : Cell::was_read | Cell::was_updated) {}

  // These give all ones or zero. The first is for the cell of writes, with which every access is in conflict.
  [[nodiscard, gnu::always_inline]] std::uint32_t is_unordered(Cell cell, std::uint32_t item) const {
    return all_if(cell.stamp != 0) & (is_foreign(cell, item) | is_of_neighbour(cell, item));
  }
  [[nodiscard, gnu::always_inline]] std::uint32_t conflicts_with_shared(Cell cell, std::uint32_t item) const {
    return all_if((cell.stamp & conflicting_) != 0) & (is_foreign(cell, item) | is_of_neighbour(cell, item));
  }

  // The stamp that a read or an atomic leaves in the shared cell.
  [[nodiscard, gnu::always_inline]] std::uint32_t joined(Cell cell, std::uint32_t item) const {
    const std::uint32_t foreign = all_if(cell.stamp != 0) & is_foreign(cell, item);
    const std::uint32_t neighbour = all_if(cell.stamp != 0) & is_of_neighbour(cell, item);
    const std::uint32_t is_kept = foreign | (is_own_group(cell, item) & all_if(cell.stamp >= recent_));
    return stamp_ | (is_kept & cell.stamp & (Cell::was_read | Cell::was_updated)) |
           (foreign & Cell::by_several_groups) | (neighbour & Cell::by_several_items);
  }

 private:
  [[gnu::always_inline]] static std::uint32_t all_if(bool condition) { return condition ? UINT32_MAX : 0; }

  [[nodiscard, gnu::always_inline]] std::uint32_t is_own_group(Cell cell, std::uint32_t item) const {
    return all_if(((cell.item ^ item) & group_bits_) == 0);
  }
  [[nodiscard, gnu::always_inline]] std::uint32_t is_foreign(Cell cell, std::uint32_t item) const {
    return spans_groups_ & (~is_own_group(cell, item) | all_if((cell.stamp & Cell::by_several_groups) != 0));
  }
  [[nodiscard, gnu::always_inline]] std::uint32_t is_of_neighbour(Cell cell, std::uint32_t item) const {
    const std::uint32_t is_other = all_if(((cell.item ^ item) | (cell.stamp & Cell::by_several_items)) != 0);
    return is_own_group(cell, item) & is_other & all_if(cell.stamp >= recent_);
  }

  std::uint32_t stamp_;
  std::uint32_t recent_;
  std::uint32_t group_bits_;
  std::uint32_t spans_groups_;
  // The kinds in a shared cell that it is in conflict with.
  std::uint32_t conflicting_;
};

}  // namespace clmimic::sim
