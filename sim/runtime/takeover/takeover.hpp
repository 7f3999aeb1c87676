// The simulator's side of icd/takeover.hpp.
#pragma once

#include "icd/takeover.hpp"
#include "sim/vendor/profile.hpp"

namespace clmimic::sim {

Takeover& the_takeover();

// Starts the library for a host and not for a loader. False if the settings are wrong.
bool start_for(const TakeoverHost& host);

// For Platform::open, which must follow.
void impose_root_handles(const TakeoverHost& host, const Profile& profile);

}  // namespace clmimic::sim
