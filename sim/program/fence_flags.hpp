#pragma once

#include <cstdint>

namespace clmimic::sim {

// The memory that a barrier or a fence orders, with the values that OpenCL C has. Only a fence says in which
// directions.
enum FenceFlags : std::uint16_t {
  local_fence = 1U << 0U,
  global_fence = 1U << 1U,
  acquiring_fence = 1U << 8U,
  releasing_fence = 1U << 9U,
  // It orders nothing for other groups.
  group_scoped_fence = 1U << 10U,
  strongest_fence = local_fence | global_fence | acquiring_fence | releasing_fence,
};

}  // namespace clmimic::sim
