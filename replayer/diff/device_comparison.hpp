// Compares the devices that two programs used, or that they saw if they used none.
#pragma once

#include "replayer/diff/findings.hpp"

namespace clmimic::diff {

// Once both traces have been read.
void compare_devices(Session& session);

}  // namespace clmimic::diff
