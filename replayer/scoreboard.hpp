// Shared memory through which replayed processes tell the launcher how they fared, however they end.
#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "icd/file.hpp"

namespace clmimic {

class Scoreboard {
 public:
  static constexpr std::size_t max_processes = 1U << 18U;

  // One live process. Only that process writes to it.
  struct Score {
    std::uint32_t recorded_process;
    // It ended as its recording did, inside a call.
    bool met_recorded_end;
    // It went on in the simulator, or met a fault rule.
    bool may_leave_leftovers;
    std::uint64_t calls;
    std::uint64_t commands;
    // Of their keys, so that it does not depend on their order.
    std::uint64_t command_sum;
    // No command before this call of the recording is left.
    std::uint64_t position;
  };

  // For the launcher.
  Scoreboard();
  // For a replayed process. With no launcher there is no path, and the scores go nowhere.
  explicit Scoreboard(std::string_view path);

  // What other processes open, for as long as this one lives. No file is left behind, even after a kill.
  [[nodiscard]] std::string path() const;

  Score& add_score();
  [[nodiscard]] std::span<const Score> scores() const;

  // How many live processes have taken a recorded one for their own.
  std::atomic<std::uint32_t>& claims(std::uint32_t process) const { return board().claims[process % max_processes]; }

  // exit_finding or exit_failure, once a process has been stopped with it.
  [[nodiscard]] std::atomic<int>& verdict() const { return board().verdict; }

  // A mistake in the program, which goes on.
  [[nodiscard]] std::atomic<bool>& has_finding() const { return board().has_finding; }

  // True only the first time that any process asks.
  [[nodiscard]] bool should_mention_printf() const { return !board().has_mentioned_printf.exchange(true); }

 private:
  // All zero at first.
  struct Board {
    std::atomic<int> verdict;
    std::atomic<bool> has_finding;
    std::atomic<bool> has_mentioned_printf;
    std::atomic<std::uint32_t> scores_used;
    std::array<std::atomic<std::uint32_t>, max_processes> claims;
    std::array<Score, max_processes> scores;
  };

  [[nodiscard]] Board& board() const { return *reinterpret_cast<Board*>(memory_->data()); }

  std::unique_ptr<File> file_;
  std::unique_ptr<Mapping> memory_;
};

}  // namespace clmimic
