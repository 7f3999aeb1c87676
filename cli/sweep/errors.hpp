// What a driver may answer to a call that is valid.
#pragma once

#include <vector>

#include "icd/call_table.hpp"

namespace clmimic {

// Those of the specification's errors for the call that no care with the arguments can rule out.
std::vector<cl_int> errors_allowed_for(const CallSpec& call);

}  // namespace clmimic
