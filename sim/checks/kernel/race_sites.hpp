// Which of a kernel's accesses could be part of a data race. The others run unwatched: reads of buffers that it does
// not write, for one, and reads of local memory that barriers part from every write.
#pragma once

#include "sim/engine/planning/targets.hpp"
#include "sim/engine/planning/traits.hpp"

namespace clmimic::sim {

enum class AccessKind : std::uint8_t { read, write, atomic_read, atomic_update };

constexpr bool is_atomic(AccessKind kind) { return kind >= AccessKind::atomic_read; }

struct RaceSite {
  // Indexes the code's sites.
  std::uint32_t site = 0;
  AccessKind kind = AccessKind::read;
  // What a store writes, if that is the same for all of a group. Such stores are harmless to each other.
  std::vector<ValueId> common_value = {};
  bool is_common_to_groups = false;

  auto operator<=>(const RaceSite&) const = default;
};

struct RaceSites {
  // It has room in a cell. The last number stands for all the sites that find none.
  static constexpr std::uint32_t last_number = 511;

  RaceSites() = default;
  // `aliased` are the allocations that may be the same memory.
  RaceSites(const KernelCode& code, const KernelTraits& traits, TargetSet aliased,
            const std::vector<bool>& keeps_to_own_place);

  [[nodiscard]] bool is_empty() const { return sites.empty(); }
  // Null if it is not known.
  [[nodiscard]] const RaceSite* find(std::uint32_t number) const {
    return number - 1 < sites.size() ? &sites[number - 1] : nullptr;
  }

  std::vector<RaceSite> sites;
  // For each access, in the order of the code. The number is zero if it is not watched.
  std::vector<AccessKind> kinds;
  std::vector<std::uint16_t> numbers;
  bool watches_global_memory = false;
  // Whether atomics may be what orders its other accesses.
  bool has_handovers = false;
};

}  // namespace clmimic::sim
