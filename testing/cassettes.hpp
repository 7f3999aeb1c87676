// Decides whether a cassette is recorded or replayed.
#pragma once

#include <optional>

#include "icd/real_drivers.hpp"

namespace clmimic::testing {

// Nothing if the cassette is to be replayed. Throws a Failure if that can't be done either, or a setting is wrong.
std::optional<RealPlatform> platform_to_record(const std::string& cassette);

}  // namespace clmimic::testing
