// The race check of one launch, and its cells for global memory.
//
// Batches run on every core, but their accesses are checked in the order of the batches, so that the findings are the
// same on any machine. A thread logs a run of batches and hands the log in. Whichever thread hands in the next one that
// is due checks it, and all that have waited behind it.
#pragma once

#include <condition_variable>

#include "sim/checks/kernel/race_judge.hpp"

namespace clmimic::sim {

struct TouchLog {
  void clear() {
    touches.clear();
    offsets.clear();
  }

  std::vector<Touch> touches;
  std::vector<LaneOffsets> offsets;
};

class RaceCheck {
 public:
  explicit RaceCheck(const Launch& launch);
  RaceCheck(const RaceCheck&) = delete;
  RaceCheck& operator=(const RaceCheck&) = delete;
  ~RaceCheck();

  // Before each job's first batch.
  void begin(const Job& job);
  // Whether that job's groups may wait for each other, or hand data over, and so must share one thread.
  [[nodiscard]] bool needs_one_thread() const { return needs_one_thread_; }
  // The races in global memory.
  [[nodiscard]] Observations take_observations() { return std::move(observations_); }

  [[nodiscard]] const ItemNumbers& numbers() const { return numbers_; }
  [[nodiscard]] Handovers* handovers() { return handovers_ ? &*handovers_ : nullptr; }

  // These empty the log. The first waits for the turn of the run that begins with batch `first`, and keeps it.
  void check_part(std::uint64_t first, TouchLog& log);
  void hand_in(std::uint64_t first, std::uint64_t end, TouchLog& log);
  // For a thread that has failed, so that nobody waits for its turn.
  void abandon();

 private:
  struct Run {
    std::uint64_t end;
    TouchLog log;
  };

  [[nodiscard]] bool wait_for_turn(std::unique_lock<std::mutex>& lock, std::uint64_t first);
  void check(TouchLog& log);

  const Job* job_ = nullptr;
  ItemNumbers numbers_;
  std::optional<Handovers> handovers_;
  bool needs_one_thread_ = false;
  // For the thread whose turn it is.
  std::unique_ptr<RaceShadow> shadow_;
  Observations observations_{0};

  std::mutex mutex_;
  std::condition_variable turn_has_passed_;
  std::uint64_t turn_ = 0;
  // By first batch.
  std::map<std::uint64_t, Run> waiting_;
  std::vector<TouchLog> spare_logs_;
  bool is_abandoned_ = false;
};

// One thread's log of the run that it is in.
class RaceLog {
 public:
  explicit RaceLog(RaceCheck& check) : check_(check) {}
  RaceLog(const RaceLog&) = delete;
  RaceLog& operator=(const RaceLog&) = delete;
  ~RaceLog();

  // Each run must be ended before the next begins. An empty one needs neither.
  void begin_run(std::uint64_t first, std::uint64_t end);
  void end_run();

  [[nodiscard]] TouchLog& entries() { return entries_; }
  // Follows each step that adds entries.
  void check_if_due();

 private:
  RaceCheck& check_;
  TouchLog entries_;
  std::uint64_t first_ = 0;
  std::uint64_t end_ = 0;
};

}  // namespace clmimic::sim
