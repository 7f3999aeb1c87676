#pragma once

#include <array>

#include "sim/program/lanes.hpp"

namespace clmimic::sim {

// How the addresses of a chunk's lanes lie.
enum class Pattern : std::uint8_t {
  // Each lane's bytes follow the last lane's, and those of all sixteen are within bounds.
  consecutive,
  same,
  // The lanes that are not active have an offset that is within bounds too.
  scattered,
  // Only transfer_lanes can tell.
  irregular,
};

using LaneOffsets = std::array<std::uint32_t, chunk_lanes>;

}  // namespace clmimic::sim
