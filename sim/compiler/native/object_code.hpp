#pragma once

#include <string>

#include "sim/program/region.hpp"

namespace clmimic::sim {

// Throws a Failure if the code would need anything from outside itself.
std::string translate_regions(const RegionSet& request);

}  // namespace clmimic::sim
