// What the other threads of the process are doing, as /proc tells it.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <span>

namespace clmimic::sim {

struct ThreadCensus {
  // The program's own. If that can't be found out, there is one.
  bool has_others = false;
  // Whether any, the simulator's included, is running or waiting for a core or a disk.
  bool is_any_busy = false;
  // Whether all wait, with no time limit, for another thread to wake them. Only a signal's handler could then.
  bool are_all_stuck = true;
};

// Of all threads but these.
ThreadCensus take_census(std::span<const pid_t> waiting);

// Whether every thread of the program's own waits, with no time limit, for another thread to wake it.
bool do_all_threads_wait_for_ever();

// Tells when a wait that another thread could still end has lasted for the limit that the user has set. Time counts
// far less while any thread computes, since that may be the work that is waited for.
class WaitLimit {
 public:
  // For looks that are not far apart.
  bool is_reached(const ThreadCensus& census);

 private:
  std::chrono::steady_clock::time_point last_look_ = std::chrono::steady_clock::now();
  std::chrono::duration<double> waited_{};
};

}  // namespace clmimic::sim
