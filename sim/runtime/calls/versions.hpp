// Refuses the calls, flags and properties that are newer than the platform. Versions are as in CallSpec: 12 is 1.2.
#pragma once

#include "icd/call_table.hpp"
#include "sim/runtime/core/result.hpp"

namespace clmimic::sim {

// Whether `check_version` may ever refuse this call.
bool has_newer_parts(const CallSpec& spec, int version);

Status check_version(const CallSpec& spec, const Arguments& arguments, int version);

}  // namespace clmimic::sim
