// The portability check, for calls: one that breaks a rule of the specification, and that the profile lets succeed.
#pragma once

#include <atomic>

#include "icd/outcome.hpp"
#include "sim/vendor/rules.hpp"

namespace clmimic::sim {

// The profile has let the current call pass although it breaks this rule. Another rule may yet refuse it.
void note_waived_rule(Rule rule);

// Most processes have none, and their calls then do not even look at their thread's.
inline std::atomic<bool> has_any_waived_rule = false;

// For each call, as it ends.
void report_waived_rules(const CallSpec& spec, const Arguments& arguments, cl_int status);

}  // namespace clmimic::sim
