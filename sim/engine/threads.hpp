#pragma once

#include <sys/types.h>

#include <functional>

namespace clmimic::sim {

// Starts a thread that nobody joins, and that takes none of the signals sent to the process. False if it can't.
bool start_thread(std::function<void()> body);

// Whether start_thread started it. It may be false for one that is just starting or ending.
bool is_own_thread(pid_t thread);

}  // namespace clmimic::sim
