// Which values are expected to grow evenly from lane to lane. Machine code tests that before it relies on it.
#pragma once

#include "sim/engine/plan.hpp"
#include "sim/engine/planning/rewriting.hpp"

namespace clmimic::sim {

// By value: the difference between neighbouring lanes of a run, which is zero for a uniform one.
using Strides = std::vector<std::optional<std::int64_t>>;

// With no runs, only uniform values have one.
Strides expect_strides(const Plan& plan, const Constants& constants, bool has_runs);

}  // namespace clmimic::sim
