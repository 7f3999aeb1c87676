// Shared memory through which the processes of a rerun tell the launcher, and those after them, how they fared.
#pragma once

#include <atomic>

#include "icd/run_status.hpp"
#include "replayer/rerun/rerun.hpp"

namespace clmimic::rerun {

// All zeros at first.
struct Board {
  // Of the current process: how many calls it has read and issued, and the last of those.
  std::atomic<Serial> calls_read;
  std::atomic<std::uint64_t> calls_issued;
  std::atomic<Serial> serial;
  std::atomic<CallId> call;
  std::atomic<bool> is_in_call;
  std::atomic<bool> never_returned;
  // It has taken its last step, or has said why it can't.
  std::atomic<bool> has_ended;

  // Only the first difference is described.
  std::atomic<bool> has_difference;
  std::atomic<std::uint64_t> more_results;
  std::atomic<std::uint64_t> more_statuses;
  std::atomic<bool> has_failure;

  // Digests of the notes that have been printed.
  std::array<std::atomic<std::uint64_t>, 32> notes;
};

// What each part of one process's rerun is given.
struct Job {
  const Trace& trace;
  std::uint32_t process;
  const RerunOptions& options;
  Board& board;
  const RunStatus::Flags& simulator;

  // "clFinish (#12)".
  [[nodiscard]] std::string call_text(CallId call, Serial serial) const;
  // Each is printed once, and only so many are.
  void note(const std::string& text) const;
};

}  // namespace clmimic::rerun
