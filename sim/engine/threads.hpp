#pragma once

#include <functional>

namespace clmimic::sim {

// Starts a thread that nobody joins, and that takes none of the signals sent to the process. False if it can't.
bool start_thread(std::function<void()> body);

}  // namespace clmimic::sim
