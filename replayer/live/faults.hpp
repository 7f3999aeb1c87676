// The replayer's part in fault rules. icd/faults has the rest.
#pragma once

#include "icd/faults/common.hpp"

namespace clmimic {

// Before the first call. It ends the process if a rule is wrong.
void open_faults();

// For when FaultInjector::is_active.
CallOutcome answer_with_faults(const CallSpec& spec, const Arguments& arguments, const Proceed& proceed);

}  // namespace clmimic
