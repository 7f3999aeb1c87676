#include "sim/checks/host/kernel_threads.hpp"

#include <sys/single_threaded.h>
#include <unistd.h>

#include "icd/between_tests.hpp"
#include "icd/report.hpp"
#include "sim/checks/host/object_text.hpp"
#include "sim/runtime/core/current_call.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/takeover/impositions.hpp"

namespace clmimic::sim {
namespace {

using namespace std::chrono_literals;
using std::chrono::microseconds;

// What all the pauses of one sort may take in a process, or in a test.
struct PauseBudget {
  microseconds least;
  microseconds whole;
  std::atomic<microseconds> left = whole;
};

constexpr microseconds least_time_charged = 2ms;

// A kernel that is set up by a thread other than its creator is likelier to be shared.
std::array<PauseBudget, 2> budgets{{{1ms, microseconds(60ms)}, {0ms, microseconds(16ms)}}};
const AtEndOfTest renew_budgets([] {
  for (PauseBudget& budget : budgets) {
    budget.left = budget.whole;
  }
});

constexpr std::string_view advice =
    "give each thread its own kernel, or hold a lock from the first clSetKernelArg until the launch";

bool is_same_value(const ArgumentValue& one, const ArgumentValue& other) {
  const auto is_same = [&]<typename Value>(const Value& value) {
    if constexpr (std::is_same_v<Value, LocalArgument>) {
      return value.size == std::get<Value>(other).size;
    } else {
      return value == std::get<Value>(other);
    }
  };
  return one.index() == other.index() && std::visit(is_same, one);
}

}  // namespace

void SetUpWatch::before_set(std::unique_lock<std::mutex>& lock, std::size_t index, const ArgumentValue& old,
                            const ArgumentValue& value) {
  // One thread is setting the arguments for all.
  if (is_taking_over()) {
    return;
  }
  const ThreadNumber thread = this_thread_number();
  if (pause_) {
    check_alone(thread);
  } else if (std::exchange(last_setter_, thread) != thread && pauses_left_[thread == creator_ ? 1 : 0] != 0) {
    pause(lock, thread, index);
  }
  Claim& claim = claims_[index];
  if (has_losses_ && (thread == claim.loss.winner || !claim.loss.has_loser_launched)) {
    claim.loss = {};
  }
  const bool is_claimed = claim.setter != ThreadNumber::none && claim.launches_before == launches_;
  if (is_claimed && claim.setter != thread && !is_same_value(old, value)) {
    claim.loss = {claim.setter, thread, current_call_stack()};
    has_losses_ = true;
  }
  claim.setter = thread;
  claim.launches_before = launches_;
}

void SetUpWatch::before_launch() {
  ++launches_;
  last_setter_ = ThreadNumber::none;
  if (pause_) {
    check_alone(this_thread_number());
  }
  if (std::exchange(has_losses_, false)) {
    for (std::size_t index = 0; index < claims_.size(); ++index) {
      settle(claims_[index].loss, index, this_thread_number());
      has_losses_ |= claims_[index].loss.loser != ThreadNumber::none;
    }
  }
}

// A forked child does not have the thread that was pausing.
void SetUpWatch::check_alone(ThreadNumber thread) {
  if (!pause_ || pause_->thread == thread || pause_->process != getpid() || has_collided_.exchange(true)) {
    return;
  }
  report_finding(
      {.check = Check::kernel_threads,
       .title = "set-up from two threads at once",
       .kernel = printable(kernel_.info().name),
       .details = {fmt::format("one thread called {} while another was still setting '{}'", spec_of(current_call).name,
                               printable(kernel_.info().arguments[pause_->argument].name)),
                   std::string(advice)},
       .host_places = {
           creation_of(kernel_), {"set by one thread", pause_->at}, {"used by the other", current_call_stack()}}});
}

void SetUpWatch::pause(std::unique_lock<std::mutex>& lock, ThreadNumber thread, std::size_t index) {
  const std::size_t sort = thread == creator_ ? 1 : 0;
  --pauses_left_[sort];
  PauseBudget& budget = budgets[sort];
  const microseconds left = budget.left;
  if (left < least_time_charged || __libc_single_threaded != 0 || has_collided_) {
    return;
  }
  pause_ = {thread, getpid(), index, current_call_stack()};
  lock.unlock();
  // Half is kept for later, in case these threads are busy with something else.
  const microseconds taken = wait_for_other_threads(budget.least, left / 2, has_collided_);
  budget.left = left - std::max(taken, least_time_charged);
  lock.lock();
  pause_.reset();
}

// The creator may give defaults, which a thread that has since ended was meant to replace.
void SetUpWatch::settle(Loss& loss, std::size_t index, ThreadNumber launcher) {
  loss.has_loser_launched |= launcher == loss.loser;
  loss.has_winner_launched |= launcher == loss.winner;
  if (!loss.has_loser_launched || !loss.has_winner_launched) {
    return;
  }
  const Loss settled = std::exchange(loss, {});
  if (has_collided_ || (settled.loser == creator_ && has_ended(settled.winner))) {
    return;
  }
  report_finding(
      {.check = Check::kernel_threads,
       .title = "set-up from two threads at once",
       .kernel = printable(kernel_.info().name),
       .details = {fmt::format("one thread set '{}', another overwrote it, and both launched with the second value",
                               printable(kernel_.info().arguments[index].name)),
                   std::string(advice)},
       .host_places = {
           creation_of(kernel_), {"overwritten", settled.overwritten_at}, {"launched", current_call_stack()}}});
}

}  // namespace clmimic::sim
