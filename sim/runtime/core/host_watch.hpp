// Tells when a real driver would have got on with what the program has not waited for: once the program's thread has
// slept, has computed for a while or has ended. Time that it spends waiting for a core does not count, so the machine's
// load changes nothing.
#pragma once

#include <sys/types.h>

#include <chrono>

#include "sim/runtime/core/state_lock.hpp"

namespace clmimic::sim {

struct ThreadActivity {
  // Running, or waiting for a core or a disk.
  bool is_busy = false;
  // Hundredths of a second.
  unsigned long time_computing = 0;
};

// Of a thread of this process.
ThreadActivity activity_of(pid_t thread);

// For std::atexit. Each part that needs it registers it at its first use, to come before the static objects that use
// it.
void note_process_exiting();
// No watch ends from then on.
bool is_process_exiting();

// Under a seed, the time for which one of these lives is not the program's own, so no watch ends meanwhile. Otherwise
// a cold cache or a slow machine would change what happens first.
class SimulatorAtWork {
 public:
  explicit SimulatorAtWork(bool counts = true);
  SimulatorAtWork(const SimulatorAtWork&) = delete;
  SimulatorAtWork& operator=(const SimulatorAtWork&) = delete;
  ~SimulatorAtWork();

  // In a forked child.
  static void forget_other_threads();

 private:
  bool counts_;
};

// It must live for ever. A forked child needs a new one.
class HostWatch {
 public:
  // `carry_on` is called on a thread of the simulator's, with the lock held, and never once the process is exiting.
  // Under a seed the program must sleep or compute for `seeded_patience` in all, so that a short stall changes nothing.
  explicit HostWatch(void (*carry_on)(StateLock&), std::chrono::milliseconds seeded_patience = {})
      : carry_on_(carry_on), seeded_patience_(seeded_patience) {}

  // Watches the calling thread, unless a watch is under way.
  void start(const StateLock& lock);
  void stop(const StateLock& /*lock*/) { thread_ = 0; }
  // Whether the watch has lasted so long that only a lack of cores can have kept it from ending.
  [[nodiscard]] bool is_overdue(const StateLock& lock) const;

 private:
  void look_until_idle();

  void (*carry_on_)(StateLock&);
  std::chrono::milliseconds seeded_patience_;
  // Zero between watches.
  pid_t thread_ = 0;
  std::uint64_t round_ = 0;
  std::chrono::steady_clock::time_point start_;
  bool has_own_thread_ = false;
};

}  // namespace clmimic::sim
