// A mistake that a work-item made, as a step saw it.
#pragma once

#include <optional>

#include "sim/engine/job.hpp"

namespace clmimic::sim {

// A global id, which sorts as work-items are numbered.
struct WorkItem {
  std::uint64_t z = 0;
  std::uint64_t y = 0;
  std::uint64_t x = 0;

  auto operator<=>(const WorkItem&) const = default;
};

struct Fault {
  enum class Kind : std::uint8_t { bounds, image_bounds, misaligned, restricted, division, barrier, race };
  enum class Relation : std::uint8_t { same_wave, same_group, other_group };

  struct Race {
    AccessKind kind{};
    AccessKind other_kind{};
    std::optional<WorkItem> other_item = {};
    Relation relation{};
  };

  Kind kind = Kind::bounds;
  WorkItem item;
  std::uint32_t site = 0;
  bool writes = false;
  // The allocation, or the image's argument.
  std::uint32_t object = 0;
  std::int64_t offset = 0;
  std::uint32_t bytes = 0;
  // The alignment that it missed, or the index of the restriction that it broke.
  std::uint32_t variant = 0;
  // Of the other access of a race, or of a barrier that others of the group were at.
  std::optional<std::uint32_t> other_site = {};
  // How many were at a barrier, and should have been.
  std::uint32_t present = 0;
  std::uint32_t group_size = 0;
  Race race = {};
  // How many there were like it, for the one that stands for them all.
  std::uint64_t count = 1;
};

// It is in sim/checks/kernel/descriptions.cpp.
KernelFinding describe(const Fault& fault, const LaunchContext& context);

}  // namespace clmimic::sim
