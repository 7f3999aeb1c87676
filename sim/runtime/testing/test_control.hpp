// The simulator as the testing library starts and ends it.
#pragma once

#include "icd/test_control.hpp"
#include "sim/vendor/profile.hpp"

namespace clmimic::sim {

const TestControl& test_control();

// Null unless the testing library has started the simulator.
const TestHost* test_host();

// icd_entry.cpp defines these. The first throws a Failure if any setting is wrong.
Profile checked_profile(const std::string& name);
cl_icd_dispatch all_entries();

}  // namespace clmimic::sim
