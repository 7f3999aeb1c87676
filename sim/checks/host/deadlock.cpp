#include "sim/checks/host/deadlock.hpp"

#include <unistd.h>

#include <set>

#include "icd/findings/finding.hpp"
#include "icd/report.hpp"
#include "icd/wait_limit.hpp"
#include "sim/checks/host/command_hooks.hpp"
#include "sim/checks/host/object_text.hpp"
#include "sim/checks/host/running_command.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/core/recorded_call.hpp"
#include "sim/runtime/core/scheduler.hpp"
#include "sim/runtime/testing/test_control.hpp"

namespace clmimic::sim {
namespace {

using Clock = std::chrono::steady_clock;

struct UserEvent {
  std::shared_ptr<Command> command;
  // Empty while the program holds it.
  std::optional<CallStack> released_at = {};
};

// Under the StateLock.
std::vector<BlockedWait*>& waits = *new std::vector<BlockedWait*>;
auto& unset_events = *new std::map<const Command*, UserEvent>;

// The first of the awaited commands that the event holds back, or the event's own.
const Command* first_held_by(const Command& event, const Awaited& awaited) {
  std::vector<const Command*> found{&event};
  std::set<const Command*> seen;
  for (std::size_t next = 0; next < found.size(); ++next) {
    if (awaited.includes(*found[next])) {
      return found[next];
    }
    for (const Command::Follower& follower : found[next]->followers) {
      if (seen.insert(follower.command.get()).second) {
        found.push_back(follower.command.get());
      }
    }
  }
  return nullptr;
}

// Why a wait has not ended.
struct Cause {
  const UserEvent* event = nullptr;
  const Command* held = nullptr;
  // Whether the program has released all the user events that it depends on, of which there are some.
  bool is_abandoned = false;
};

Cause cause_of(const Awaited& awaited) {
  Cause cause;
  for (const auto& [command, event] : unset_events) {
    if (const Command* held = first_held_by(*command, awaited)) {
      cause = {&event, held, event.released_at.has_value()};
      if (!cause.is_abandoned) {
        break;
      }
    }
  }
  return cause;
}

std::string describe(const Cause& cause, bool is_in_command) {
  if (cause.event == nullptr) {
    return is_in_command ? "a command that is waiting in turn: it is called from a command's own work"
                         : "a command that can never start";
  }
  const std::string_view event =
      cause.is_abandoned ? "a user event that was released without being set" : "a user event that has not been set";
  return cause.held == cause.event->command.get()
             ? std::string(event)
             : fmt::format("{}, which comes after {}", call_that_enqueues(cause.held->type), event);
}

// It returns false if the finding is suppressed. Otherwise it ends the process or, where other tests must go on, the
// wait.
bool report_deadlock(StateLock& lock, const Cause& cause, bool is_in_command, std::string reason) {
  const std::string_view call = name_of_current_call();
  Finding finding{.check = Check::deadlock,
                  .title = fmt::format("deadlock in {}", call),
                  .details = {fmt::format("it waits for {}", describe(cause, is_in_command)), std::move(reason)}};
  if (const UserEvent* event = cause.event) {
    finding.host_places.push_back({"user event created", event->command->enqueued_at});
    if (cause.held != event->command.get() && cause.held->enqueued_at != current_call_stack()) {
      finding.host_places.push_back({"command enqueued", cause.held->enqueued_at});
    }
    if (event->released_at) {
      finding.host_places.push_back({"user event released", *event->released_at});
    }
  }
  finding.host_places.push_back({fmt::format("{} called", call), current_call_stack()});
  if (!report_finding(finding)) {
    return false;
  }
  if (test_host() == nullptr || cause.event == nullptr) {
    end_with_findings();
  }
  const std::shared_ptr<Command> event = cause.event->command;
  lock.unlock();
  set_user_status(*event, CL_OUT_OF_RESOURCES);
  lock.lock();
  return true;
}

std::string reason_at_limit() {
  return fmt::format("no thread has done anything about it for {} s, the limit that --wait-limit sets",
                     wait_limit_seconds());
}

// The polls of one command, with nothing else going on.
struct Polling {
  const Command* command = nullptr;
  std::uint64_t progress = 0;
  Clock::time_point next_look = {};
  WaitLimit limit = {};
};

}  // namespace

bool Awaited::has_ended() const {
  if (command != nullptr) {
    return command->has_ended();
  }
  const auto& unfinished = queue->backlog().unfinished;
  return unfinished.empty() || unfinished.front()->number > last;
}

bool Awaited::includes(const Command& other) const {
  return command != nullptr ? &other == command : other.queue.get() == queue && other.number <= last;
}

BlockedWait::BlockedWait(const Awaited& awaited)
    : awaited_(awaited),
      thread_(gettid()),
      holds_command_(is_in_commands_work()),
      holds_callbacks_(is_callback_thread()),
      next_look_(Clock::now() + between_looks) {
  waits.push_back(this);
}

BlockedWait::~BlockedWait() { std::erase(waits, this); }

bool BlockedWait::are_all_stalled() {
  return std::ranges::none_of(waits, [](const BlockedWait* wait) { return wait->awaited_.has_ended(); }) &&
         std::cmp_equal(std::ranges::count_if(waits, &BlockedWait::holds_command_), scheduler_activity().running);
}

// Being alone takes two looks in a row, as one could miss a thread that another starts just before it ends.
void BlockedWait::look(StateLock& lock, bool has_lagging_work) {
  if (Clock::now() < next_look_ || is_suppressed_) {
    return;
  }
  next_look_ = Clock::now() + between_looks;
  const std::uint64_t progress = scheduler_activity().progress;
  if (std::exchange(progress_seen_, progress) != progress || has_lagging_work || !are_all_stalled()) {
    was_alone_ = false;
    limit_ = {};
    return;
  }
  std::vector<pid_t> waiting;
  waiting.reserve(waits.size());
  for (const BlockedWait* wait : waits) {
    waiting.push_back(wait->thread_);
  }
  const bool blocks_callbacks = std::ranges::any_of(waits, &BlockedWait::holds_callbacks_);
  const bool blocks_command = std::ranges::any_of(waits, &BlockedWait::holds_command_);
  const bool may_be_called_back = !blocks_callbacks && has_callbacks_elsewhere(lock);
  lock.unlock();
  const ThreadCensus census = take_census(waiting);
  lock.lock();
  if (scheduler_activity().progress != progress || awaited_.has_ended()) {
    return;
  }
  const Cause cause = cause_of(awaited_);
  const bool is_alone = !census.has_others && !may_be_called_back;
  std::string reason;
  if (cause.is_abandoned) {
    reason = "nothing can set it now";
  } else if (std::exchange(was_alone_, is_alone) && is_alone) {
    reason = waiting.size() == 1 ? "the program has no other thread that could end the wait"
                                 : "all of the program's threads are waiting in OpenCL calls";
  } else if (limit_.is_reached(census)) {
    reason =
        census.are_all_stuck ? "all of the program's threads have long been waiting for each other" : reason_at_limit();
  } else {
    return;
  }
  is_suppressed_ = !report_deadlock(
      lock, cause, blocks_command,
      blocks_callbacks ? reason + "; a blocking call in a callback holds up all later callbacks" : reason);
}

void check_gated_poll(StateLock& lock, const Command& command) {
  static Polling polling;
  const SchedulerActivity activity = scheduler_activity();
  if (polling.command != &command || polling.progress != activity.progress || activity.running != 0) {
    polling = {&command, activity.progress, Clock::now() + BlockedWait::between_looks};
  }
  if (Clock::now() < polling.next_look) {
    return;
  }
  polling.next_look = Clock::now() + BlockedWait::between_looks;
  const pid_t own = gettid();
  lock.unlock();
  const ThreadCensus census = take_census({&own, 1});
  lock.lock();
  if (polling.command == &command && command.gates_followers() && polling.limit.is_reached(census)) {
    report_deadlock(lock, cause_of({&command}), false, reason_at_limit());
    polling = {};
  }
}

void note_user_event(const std::shared_ptr<Command>& command) {
  if (is_enabled(Check::deadlock)) {
    const StateLock lock;
    unset_events.emplace(command.get(), UserEvent{command});
  }
}

void note_user_event_released(const Command& command) {
  const CallStack released_at = current_call_stack();
  const StateLock lock;
  if (const auto event = unset_events.find(&command); event != unset_events.end()) {
    event->second.released_at = released_at;
    if (command.followers.empty()) {
      unset_events.erase(event);
    }
  }
}

void note_user_event_ended(const StateLock& /*lock*/, const Command& command) { unset_events.erase(&command); }

void restart_deadlock_check() { waits.clear(); }

}  // namespace clmimic::sim
