// The order in which the groups of a box begin.
#pragma once

#include <algorithm>

#include "sim/engine/dice.hpp"

namespace clmimic::sim {

class GroupOrder {
 public:
  // Groups with consecutive numbers.
  struct Run {
    std::uint64_t first;
    std::uint64_t count;
  };

  // By their numbers.
  explicit GroupOrder(std::uint64_t groups) : groups_(groups) {}

  // Where there are many groups, runs of whole batches keep together, since memory is quicker to go through in order.
  void shuffle(Dice& dice, std::uint32_t groups_per_batch) {
    constexpr std::uint64_t most_runs = 256;
    run_size_ = groups_ <= most_runs ? 1 : groups_per_batch * (groups_ / groups_per_batch / most_runs + 1);
    dice.deal(runs_, groups_ / run_size_);
    // Otherwise the groups that fill no run would always be the last.
    shift_ = run_size_ * dice.below(groups_ / run_size_ + 1);
  }

  // For groups that may wait for each other. No group moves far, so that few more must be resident than in the plain
  // order.
  void shuffle_locally(Dice& dice) {
    constexpr std::uint64_t window = 32;
    dice.deal(runs_, std::min(groups_, window));
    dice.deal(last_window_, groups_ % runs_.size());
  }

  // The group that is to begin after so many others, and at least some of those that follow it.
  [[nodiscard]] Run at(std::uint64_t turn) const {
    if (runs_.empty()) {
      return {turn, groups_ - turn};
    }
    if (run_size_ == 0) {
      const std::uint64_t place = turn % runs_.size();
      const bool is_last = groups_ - turn <= last_window_.size();
      return {turn - place + (is_last ? last_window_ : runs_)[place], 1};
    }
    const std::uint64_t run = turn / run_size_;
    const std::uint64_t into_run = turn % run_size_;
    const std::uint64_t first = ((run < runs_.size() ? runs_[run] : run) * run_size_ + into_run + shift_) % groups_;
    return {first, std::min(run_size_ - into_run, groups_ - first)};
  }

 private:
  std::uint64_t groups_;
  // Zero if `runs_` is the order within each window.
  std::uint64_t run_size_ = 0;
  std::uint64_t shift_ = 0;
  std::vector<std::uint32_t> runs_;
  std::vector<std::uint32_t> last_window_;
};

}  // namespace clmimic::sim
