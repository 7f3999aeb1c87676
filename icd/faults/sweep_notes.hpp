// What a process tells the sweep that it is part of. Outside one, these do nothing. Any thread may call them.
#pragma once

#include "icd/call_table.hpp"
#include "icd/findings/finding.hpp"

namespace clmimic {

bool is_sweep_listing_sites();
// For the call that this thread is in.
void tell_sweep_of_call(CallId call);

// False if there is no sweep to take it.
bool give_finding_to_sweep(const Finding& finding);

}  // namespace clmimic
