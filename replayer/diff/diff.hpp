// Compares two traces. docs/diffing.md says what counts as a difference.
#pragma once

#include "replayer/diff/findings.hpp"

namespace clmimic::diff {

// Fills in the session's findings and counts. A damaged trace is read as far as it is whole.
void compare_traces(Session& session);

// In order, each with all its details.
std::vector<Finding> findings_to_show(const Session& session);

}  // namespace clmimic::diff
