// What drivers do differently in all the clGet*Info calls: which queries are too new for them, and what they make of
// too little room, too much, or none.
#pragma once

#include "icd/opencl.hpp"
#include "sim/vendor/profile.hpp"

namespace clmimic::sim {

// Leaves `entries` as they are for a profile that is like the specification in all this. It is called once.
cl_icd_dispatch with_query_manners(const cl_icd_dispatch& entries, const Profile& profile);

}  // namespace clmimic::sim
