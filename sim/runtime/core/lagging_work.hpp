// The commands that could start, but that a real device would not have finished yet. All is under the StateLock.
#pragma once

#include "sim/runtime/core/command.hpp"
#include "sim/runtime/core/host_watch.hpp"

namespace clmimic::sim {

// For a command that has become ready.
bool lags(const Command& command);

// It must live for ever.
class LaggingWork {
 public:
  // `run` is called once the program has moved on.
  explicit LaggingWork(void (*run)(StateLock&)) : run_(run), watch_(run, seeded_patience) {}
  [[nodiscard]] LaggingWork* copy_for_child() const;

  void add(const StateLock& lock, const std::shared_ptr<Command>& command);
  // Null if there is none among the commands up to the one numbered `last`.
  std::shared_ptr<Command> take_next(const StateLock& lock, std::uint64_t last);
  // Follows a run of take_next.
  void watch_rest(const StateLock& lock);

  [[nodiscard]] bool is_empty() const { return commands_.empty(); }
  // Whether so much has been enqueued since the first that it should wait no longer.
  [[nodiscard]] bool is_full(std::uint64_t last) const;
  [[nodiscard]] bool is_overdue(const StateLock& lock) const { return watch_.is_overdue(lock); }

 private:
  // No correct program waits this out. It is not near a time for which programs like to sleep.
  static constexpr std::chrono::milliseconds seeded_patience{350};

  void (*run_)(StateLock&);
  HostWatch watch_;
  // By number.
  std::map<std::uint64_t, std::shared_ptr<Command>> commands_;
};

}  // namespace clmimic::sim
