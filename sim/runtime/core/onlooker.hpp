// See icd/onlooker.hpp.
#pragma once

namespace clmimic::sim {

// The recorder made the call that this thread is in, and the program did not.
inline thread_local bool is_onlookers_call = false;

}  // namespace clmimic::sim
