#pragma once

#include "sim/engine/launch.hpp"

namespace clmimic::sim {

// How many bytes of each argument a launch is likely to write. Only speed and the use of memory depend on this guess.
inline std::uint64_t expected_use_by(const Range& range) {
  constexpr std::uint64_t bytes_per_item = 32;
  const std::uint64_t items = range.global_size[0] * range.global_size[1] * range.global_size[2];
  return std::min(items, UINT64_MAX / bytes_per_item) * bytes_per_item;
}

}  // namespace clmimic::sim
