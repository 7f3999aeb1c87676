// Which of the program's calls this thread is in.
#pragma once

#include "icd/call_table.hpp"

namespace clmimic::sim {

// On the simulator's own threads, and outside any call, it is CallId::extension_function.
inline thread_local CallId current_call = CallId::extension_function;

}  // namespace clmimic::sim
