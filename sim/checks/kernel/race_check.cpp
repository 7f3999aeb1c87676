#include "sim/checks/kernel/race_check.hpp"

namespace clmimic::sim {
namespace {

constexpr std::size_t longest_log = 1U << 14U;
constexpr std::size_t most_waiting_runs = 16;
// Fresh memory costs a page fault for each page, which is more than checking the accesses that fill it.
constexpr std::size_t most_kept_bytes = 64U << 20U;

// Not an object with a destructor, because a program's exit handlers may launch kernels.
std::atomic<RaceShadow*> spare_shadow = nullptr;

}  // namespace

RaceCheck::RaceCheck(const Launch& launch) : numbers_(launch.range), shadow_(spare_shadow.exchange(nullptr)) {
  if (!shadow_) {
    shadow_ = std::make_unique<RaceShadow>();
  }
}

RaceCheck::~RaceCheck() {
  if (shadow_->memory_held() <= most_kept_bytes) {
    shadow_->clear();
    shadow_.reset(spare_shadow.exchange(shadow_.release()));
  }
}

void RaceCheck::begin(const Job& job) {
  job_ = &job;
  turn_ = 0;
  const RaceSites& sites = job.plan.race_sites;
  needs_one_thread_ = sites.has_handovers || (sites.watches_global_memory && !job.traits.polling_loops.empty());
  if (sites.has_handovers && !handovers_) {
    handovers_.emplace(numbers_.local_id_bits());
  }
}

void RaceCheck::check(TouchLog& log) {
  detect_races(log.touches, log.offsets.data(), *shadow_, {*job_, numbers_, handovers(), observations_, true});
  log.clear();
}

bool RaceCheck::wait_for_turn(std::unique_lock<std::mutex>& lock, std::uint64_t first) {
  turn_has_passed_.wait(lock, [&] { return turn_ == first || is_abandoned_; });
  return !is_abandoned_;
}

void RaceCheck::check_part(std::uint64_t first, TouchLog& log) {
  std::unique_lock lock(mutex_);
  const bool has_turn = wait_for_turn(lock, first);
  lock.unlock();
  has_turn ? check(log) : log.clear();
}

void RaceCheck::hand_in(std::uint64_t first, std::uint64_t end, TouchLog& log) {
  std::unique_lock lock(mutex_);
  turn_has_passed_.wait(lock, [&] { return turn_ == first || waiting_.size() < most_waiting_runs || is_abandoned_; });
  waiting_.emplace(first, Run{end, std::exchange(log, {})});
  // Otherwise an earlier run is being checked or has yet to end, and its thread will come to this one.
  for (bool has_turn = turn_ == first; has_turn && !is_abandoned_; has_turn = waiting_.contains(turn_)) {
    Run run = std::move(waiting_.extract(turn_).mapped());
    lock.unlock();
    check(run.log);
    if (!needs_one_thread_) {
      shadow_->condense();
    }
    lock.lock();
    turn_ = run.end;
    spare_logs_.push_back(std::move(run.log));
    turn_has_passed_.notify_all();
  }
  if (!spare_logs_.empty()) {
    log = std::move(spare_logs_.back());
    spare_logs_.pop_back();
  }
}

void RaceCheck::abandon() {
  const std::lock_guard guard(mutex_);
  is_abandoned_ = true;
  turn_has_passed_.notify_all();
}

RaceLog::~RaceLog() {
  if (first_ != end_) {
    check_.abandon();
  }
}

void RaceLog::begin_run(std::uint64_t first, std::uint64_t end) {
  first_ = first;
  end_ = end;
}

void RaceLog::end_run() {
  if (first_ != end_) {
    check_.hand_in(first_, end_, entries_);
    first_ = end_;
  }
}

// What a work-item has acquired changes as it goes, and only one thread runs then, which always has the turn.
void RaceLog::check_if_due() {
  if (entries_.touches.size() >= (check_.needs_one_thread() ? 1 : longest_log)) {
    check_.check_part(first_, entries_);
  }
}

}  // namespace clmimic::sim
