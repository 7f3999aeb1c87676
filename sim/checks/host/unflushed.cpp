#include "sim/checks/host/unflushed.hpp"

#include <unistd.h>

#include <array>
#include <ctime>
#include <thread>

#include "icd/between_tests.hpp"
#include "icd/report.hpp"
#include "sim/checks/host/command_hooks.hpp"
#include "sim/checks/host/object_text.hpp"
#include "sim/checks/host/thread_census.hpp"
#include "sim/checks/host/timeline.hpp"
#include "sim/runtime/core/current_call.hpp"
#include "sim/runtime/core/findings.hpp"

namespace clmimic::sim {
namespace {

using namespace std::chrono_literals;

// Polls with no command enqueued between them are a spin once they are this many and have lasted this long. A correct
// program may poll for less, and then wait.
struct Spin {
  std::uint16_t polls;
  std::chrono::steady_clock::duration time;
};
constexpr std::array<Spin, 2> spins{{{64, 0s}, {8, 3s}}};
// A program that keeps enqueueing is not only waiting, and would fill a real driver's queue in the end.
constexpr std::uint16_t most_polls = 512;
constexpr auto between_looks = 2ms;

// Under the StateLock. Later waits then do not give other threads their time again.
bool has_reported_wait = false;
const AtEndOfTest forget_reported_wait([] { has_reported_wait = false; });

Timeline* first_unflushed(const Position& position) {
  if (position.turn.number > position.turn.timeline->last_flushed) {
    return position.turn.timeline;
  }
  for (const Stretch& other : position.others.all()) {
    if (other.last > other.timeline->last_flushed) {
      return other.timeline;
    }
  }
  return nullptr;
}

void count_as_flushed(const Position& position) {
  while (Timeline* timeline = first_unflushed(position)) {
    timeline->last_flushed = timeline->last;
  }
}

HostPlace current_place() { return {fmt::format("{} called", spec_of(current_call).name), current_call_stack()}; }

void report_other_queue(const Timeline& unflushed, CallStack enqueued_at) {
  Finding finding{.check = Check::unflushed,
                  .title = "wait for a command that depends on another queue's unflushed event",
                  .details = {"a wait flushes only its own queue, so the other's commands need never start",
                              "call clFlush on the queue that the event came from"},
                  .host_places = {{"other queue created", unflushed.made_at},
                                  {"its unflushed work enqueued", unflushed.first_unflushed_at}}};
  if (enqueued_at != CallStack::unknown && enqueued_at != current_call_stack()) {
    finding.host_places.push_back({"dependent command enqueued", enqueued_at});
  }
  finding.host_places.push_back(current_place());
  report_finding(finding);
}

void report_spin(const Command& command) {
  const Position& position = command.order.position;
  if (const Timeline* unflushed = first_unflushed(position); unflushed != position.turn.timeline) {
    report_other_queue(*unflushed, command.enqueued_at);
    return;
  }
  const std::string_view call = call_that_enqueues(command.type);
  report_finding(
      {.check = Check::unflushed,
       .title = "polling of an event whose queue was never flushed",
       .details = {fmt::format("the program keeps asking for the status of {}, which need never start", call),
                   "call clFlush before polling"},
       .host_places = {{"command queue created", position.turn.timeline->made_at},
                       {"command enqueued", command.enqueued_at},
                       {"polled", current_call_stack()}}});
}

bool is_spinning(CommandOrder& order) {
  const std::chrono::steady_clock::duration now = std::chrono::steady_clock::now().time_since_epoch();
  if (const std::uint64_t last = order.position.turn.timeline->last;
      std::exchange(order.enqueued_at_last_poll, last) != last) {
    order.idle_polls = 0;
    order.first_idle_poll = now.count();
  }
  ++order.idle_polls;
  return std::ranges::any_of(spins, [&](const Spin& spin) {
    return order.idle_polls >= spin.polls && now.count() - order.first_idle_poll >= spin.time.count();
  });
}

}  // namespace

bool needs_flush(const StateLock& /*lock*/, const Position& position) {
  return first_unflushed(position) != nullptr && is_enabled(Check::unflushed);
}

bool check_wait(StateLock& lock, const Position& awaited, CallStack enqueued_at) {
  if (!needs_flush(lock, awaited)) {
    return false;
  }
  const pid_t own = gettid();
  WaitLimit limit;
  for (bool may_come = !has_reported_wait; may_come;) {
    const bool may_be_called_back = has_callbacks_elsewhere(lock) || scheduler_activity().running != 0;
    lock.unlock();
    const ThreadCensus census = take_census({&own, 1});
    may_come = (census.has_others || may_be_called_back) && !limit.is_reached(census);
    std::this_thread::sleep_for(between_looks);
    lock.lock();
    if (!needs_flush(lock, awaited)) {
      return false;
    }
  }
  has_reported_wait = true;
  report_other_queue(*first_unflushed(awaited), enqueued_at);
  count_as_flushed(awaited);
  return true;
}

void check_callback(const Command& command) {
  constexpr int looks_of_proof = 3;
  constexpr auto longest_pause = 40ms;
  const Position& position = command.order.position;
  if (!is_enabled(Check::unflushed) || position.turn.timeline == nullptr || !is_callback_thread()) {
    return;
  }
  StateLock lock;
  const std::uint64_t progress = scheduler_activity().progress;
  const auto is_all_quiet = [&] {
    const SchedulerActivity activity = scheduler_activity();
    return needs_flush(lock, position) && activity.progress == progress && activity.running == 0 &&
           !is_callback_in_the_way(lock);
  };
  int looks = 0;
  // The processor's time, so that a thread which is kept from a core on its way to the wait is still seen to arrive.
  const std::clock_t start = std::clock();
  const pid_t own = gettid();
  for (auto pause = 32us; pause <= longest_pause && is_all_quiet();) {
    lock.unlock();
    std::this_thread::sleep_for(pause);
    const bool is_look = pause >= between_looks;
    looks = is_look && do_all_threads_wait_for_ever() ? looks + 1 : 0;
    const bool is_on_its_way =
        is_look && std::clock() - start < CLOCKS_PER_SEC / 20 && take_census({&own, 1}).is_any_busy;
    pause *= looks != 0 || is_on_its_way ? 1 : 2;
    lock.lock();
    if (looks == looks_of_proof && is_all_quiet()) {
      report_finding({.check = Check::unflushed,
                      .title = "wait for the callback of work that was never flushed",
                      .details = {fmt::format("every thread waits, and only the callback of {} could wake one",
                                              call_that_enqueues(command.type)),
                                  "that command need never start: call clFlush before waiting"},
                      .host_places = {{"command queue created", first_unflushed(position)->made_at},
                                      {"command enqueued", command.enqueued_at}}});
      return;
    }
  }
}

ShownStatus check_poll(const StateLock& lock, Command& command, cl_int status) {
  CommandOrder& order = command.order;
  // Where work lags, the driver's own answer to a first look stands.
  const bool is_drivers_say = order.polls == 0 && work_may_lag();
  if (status < CL_COMPLETE || command.gates_followers() || !needs_flush(lock, order.position)) {
    order.status_shown = status;
    return {status};
  }
  const bool is_spin = is_spinning(order);
  if (is_spin) {
    report_spin(command);
  }
  order.polls += order.polls < most_polls ? 1 : 0;
  const bool follows_enqueue = order.idle_polls == 1;
  if (is_spin || (order.polls == most_polls && follows_enqueue)) {
    count_as_flushed(order.position);
    return {status, true};
  }
  order.status_shown =
      is_drivers_say || status >= CL_SUBMITTED ? std::min(status, order.status_shown) : order.status_shown;
  return {order.status_shown};
}

}  // namespace clmimic::sim
