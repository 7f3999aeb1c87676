// Runs of small calls, in which the cost of each call is all that there is to measure.

#pragma once

#include <string_view>

#include "bench/workload/fixture.hpp"

namespace clmimic::bench {

// Makes a few calls and leaves the queues empty. Its data depends on `round`, so that no two rounds are alike.
using CallMix = void (*)(Fixture& fixture, cl_uint round);

// Null if there is none of that name.
CallMix find_call_mix(std::string_view name);

}  // namespace clmimic::bench
