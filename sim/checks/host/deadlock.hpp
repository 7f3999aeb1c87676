// The `deadlock` check.
//
// A wait is stalled while the simulator has nothing to run. It can never end if every thread of the program is in such
// a wait, or if the user events that it depends on have been released. Otherwise another thread has until the wait
// limit to do something. A report ends the process.
#pragma once

#include "sim/checks/host/thread_census.hpp"
#include "sim/runtime/core/command.hpp"

namespace clmimic::sim {

// A command, or else a queue's commands up to a number.
struct Awaited {
  [[nodiscard]] bool has_ended() const;
  [[nodiscard]] bool includes(const Command& other) const;

  const Command* command = nullptr;
  Queue* queue = nullptr;
  std::uint64_t last = 0;
};

// For as long as a thread waits. All of this is under the StateLock.
class BlockedWait {
 public:
  static constexpr std::chrono::milliseconds between_looks{20};

  explicit BlockedWait(const Awaited& awaited);
  BlockedWait(const BlockedWait&) = delete;
  BlockedWait& operator=(const BlockedWait&) = delete;
  ~BlockedWait();

  // It may be called at any rate, and may give up the lock meanwhile.
  void look(StateLock& lock, bool has_lagging_work);

 private:
  [[nodiscard]] static bool are_all_stalled();

  Awaited awaited_;
  pid_t thread_;
  // Whether the thread is in a native kernel or the like, and whether it is in a callback.
  bool holds_command_;
  bool holds_callbacks_;
  std::chrono::steady_clock::time_point next_look_;
  std::uint64_t progress_seen_ = 0;
  bool was_alone_ = false;
  bool is_suppressed_ = false;
  WaitLimit limit_;
};

// For a status query that finds the command behind a user event.
void check_gated_poll(StateLock& lock, const Command& command);

// Hold no lock.
void note_user_event(const std::shared_ptr<Command>& command);
void note_user_event_released(const Command& command);
void note_user_event_ended(const StateLock& lock, const Command& command);

// In a forked child, which has none of the waiting threads.
void restart_deadlock_check();

}  // namespace clmimic::sim
