// What real drivers would make of a mistake: the last line of a finding.
#pragma once

#include <functional>

#include "icd/findings/finding.hpp"
#include "sim/vendor/profile.hpp"

namespace clmimic::sim {

std::string vendor_reactions(const Finding& finding);

// What follows the names of one driver, and of several. Empty for a driver of which there is nothing to say.
struct Predicate {
  std::string of_one = {};
  std::string of_several = {};
};

// What is in brackets is for one driver only, as in "crash(es)".
Predicate does(std::string_view words);

// As in "nvidia-h100 faults; intel-cpu and pocl crash". The measured profiles are loaded at the first call.
std::string across_measured(const std::function<Predicate(const Profile&)>& describe);

// What the measured drivers do about a call that breaks a rule. Empty if that was measured on none.
std::string reactions_to_rule(Rule rule, CallId call);

}  // namespace clmimic::sim
