// Ids in the order of their linear numbers, for work-items and for groups alike.
#pragma once

#include <algorithm>
#include <numeric>

#include "sim/engine/launch.hpp"

namespace clmimic::sim {

// Writes `count` ids of a box that starts at `origin`, each dimension's to its own array. `id` counts from the origin,
// and is left at the next one. After the box's last comes its first.
template <typename Id>
void write_ids(const std::array<Id*, 3>& arrays, std::uint64_t count, const Size3& origin, const Size3& sides,
               Size3& id) {
  for (std::uint64_t done = 0; done < count;) {
    const std::uint64_t in_row = std::min(count - done, sides[0] - id[0]);
    std::iota(arrays[0] + done, arrays[0] + done + in_row, static_cast<Id>(origin[0] + id[0]));
    std::fill_n(arrays[1] + done, in_row, static_cast<Id>(origin[1] + id[1]));
    std::fill_n(arrays[2] + done, in_row, static_cast<Id>(origin[2] + id[2]));
    done += in_row;
    id[0] += in_row - 1;
    for (std::size_t dimension = 0; dimension < 3 && ++id[dimension] == sides[dimension]; ++dimension) {
      id[dimension] = 0;
    }
  }
}

}  // namespace clmimic::sim
