// What the race check remembers of an access. Each piece of memory has two cells: one for the last write, and one for
// the reads and atomics, which many work-items may make at once.
//
// A work-item's number has its group above its local id. Time is counted for each batch, and so means nothing between
// groups.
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

// An access by some lanes of one chunk and one group, or by several whole chunks with consecutive addresses and
// numbers.
struct Touch {
  // Of lane zero, or what the offsets are counted from: in the host's memory, or in the batch's local memory.
  std::uint64_t address = 0;
  // Of lane zero, which need not be one of them.
  std::uint32_t item = 0;
  std::uint32_t stamp = 0;
  // The times of the last barrier for this memory, for any, and of the last one of the wave.
  std::uint32_t barrier_time = 0;
  std::uint32_t any_barrier_time = 0;
  std::uint32_t wave_time = 0;
  // Indexes the plan's accesses.
  std::uint32_t access = 0;
  std::uint32_t allocation = 0;
  // For a scattered pattern: which of the offsets that come with the touches.
  std::uint32_t offsets = 0;
  ChunkMask mask = 0;
  std::uint8_t chunks = 1;
  std::uint8_t bytes = 0;
  Pattern pattern{};
  AccessKind kind{};
};

}  // namespace clmimic::sim
