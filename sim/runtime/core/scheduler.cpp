#include "sim/runtime/core/scheduler.hpp"

#include <pthread.h>

#include <condition_variable>
#include <set>
#include <thread>

#include "icd/between_tests.hpp"
#include "icd/leak_checker.hpp"
#include "sim/checks/host/command_hooks.hpp"
#include "sim/checks/host/deadlock.hpp"
#include "sim/checks/host/host_transfers.hpp"
#include "sim/checks/host/running_command.hpp"
#include "sim/checks/host/timeline.hpp"
#include "sim/checks/host/unflushed.hpp"
#include "sim/engine/threads.hpp"
#include "sim/runtime/core/callback_thread.hpp"
#include "sim/runtime/core/clock.hpp"
#include "sim/runtime/core/device_faults.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/core/lagging_work.hpp"
#include "sim/runtime/core/onlooker.hpp"

namespace clmimic::sim {
namespace {

// Under a seed, what lags runs only until this holds.
using Enough = std::function<bool()>;

bool run_lagging(StateLock& lock, const Enough& is_enough = nullptr);

// Under the StateLock.
std::uint64_t commands_enqueued = 0;
std::set<Queue*>& all_queues = *new std::set<Queue*>;
std::condition_variable* any_progress = new std::condition_variable;
LaggingWork* lagging = new LaggingWork([](StateLock& lock) { run_lagging(lock); });
// Under a seed, no work lags while there are any, so that time need not decide when it runs.
std::size_t observed_commands = 0;
// The thread that is running what lagged, if any.
std::thread::id runner;
// What other threads were running when this process was forked from theirs.
CommandList& orphans = *new CommandList;
std::atomic<bool> has_orphans = false;

// A seed's choices about a test's commands must not depend on the queues and commands that earlier tests have left.
const AtEndOfTest restart_timing([] {
  const StateLock lock;
  for (Queue* queue : all_queues) {
    queue->restart_dice();
    for (const std::shared_ptr<Command>& command : queue->backlog().unfinished) {
      command->is_observed = false;
    }
  }
  observed_commands = 0;
});

struct Outcome {
  cl_int status = CL_COMPLETE;
  Nanoseconds work = 0;
  bool is_fault = false;
};

// What may wait for the host can't run on the host's own thread.
bool needs_own_thread(const Command& command) {
  return command.type != CL_COMMAND_SVM_FREE && command.can_signal_host();
}

bool is_put_aside(const Command& command) {
  return lags(command) && observed_commands == 0 && !needs_own_thread(command);
}

bool has_timeline(const Command& command) { return command.order.position.turn.timeline != nullptr; }

bool is_yet_to_be_learnt(const Command& command) {
  return has_timeline(command) && !command.order.is_learnt.load(std::memory_order_acquire);
}

void set_status(StateLock& lock, Command& command, cl_int status) {
  command.status.store(status, std::memory_order_release);
  if (!command.callbacks.empty()) {
    deliver(lock, take_due_callbacks(lock, command));
  }
}

void begin(StateLock& lock, Command& command) {
  command.has_started = true;
  if (has_timeline(command)) {
    command_starts(lock, command);
  }
  if (!command.has_failed_event) {
    set_status(lock, command, CL_RUNNING);
  }
}

// For a command that has become ready. True if the caller must now run it.
bool starts(StateLock& lock, const std::shared_ptr<Command>& command) {
  if (!is_put_aside(*command)) {
    begin(lock, *command);
    return true;
  }
  lagging->add(lock, command);
  any_progress->notify_all();
  return false;
}

// Adds the commands that the caller must now run to `started`.
void start_followers(StateLock& lock, Command& command, CommandList& started) {
  if (!command.followers.empty()) {
    for (const std::shared_ptr<Command>& next : release_followers(lock, command)) {
      if (starts(lock, next)) {
        started.push_back(next);
      }
    }
  }
  any_progress->notify_all();
}

void end(Command& command, const Outcome& outcome, CommandList& started) {
  Ref<Queue> queue;
  StateLock lock;
  if (command.has_ended()) {
    return;
  }
  stamp_end(lock, command, outcome.work);
  queue = leave_queue(lock, command);
  command.failure = command.has_failed_event ? command.failure : outcome.status;
  command.has_met_fault = outcome.is_fault;
  observed_commands -= std::exchange(command.is_observed, false) ? 1 : 0;
  if (has_timeline(command)) {
    command_ends(lock, command, outcome.status == CL_COMPLETE && !command.has_failed_event && !outcome.is_fault);
  }
  set_status(lock, command, outcome.status);
  start_followers(lock, command, started);
}

Outcome do_work(Command& command) {
  const CommandWork work = std::exchange(command.work, nullptr);
  if (command.has_failed_event) {
    command.queue->context().tell(behaviours().cancellation_message, command.queue->device());
    return {behaviours().cancelled_status_is_cause ? command.failure : behaviours().cancelled_status};
  }
  const RunningCommand running(command);
  const SimulatorAtWork at_work(is_seeded() && !command.can_signal_host());
  try {
    if (!is_faulted(*command.queue)) {
      const Result<Nanoseconds> result = work && !command.order.skips_work ? work() : Nanoseconds{0};
      if (!has_caused_fault(*command.queue, result)) {
        return {result.status().code(), result.ok() ? result.value() : 0};
      }
    }
    return {.status = status_after_fault(), .is_fault = true};
  } catch (const std::exception&) {
    return {status_of_current_exception().code()};
  }
}

void run_all(CommandList started);

void run(const std::shared_ptr<Command>& command, CommandList& started) {
  const auto run_apart = [&command] {
    return start_thread([command] {
      CommandList next;
      end(*command, do_work(*command), next);
      run_all(std::move(next));
    });
  };
  if (!needs_own_thread(*command) || !run_apart()) {
    end(*command, do_work(*command), started);
  }
}

// Goes on with those that they let start, in a loop, so that a chain of any length needs no stack.
void run_all(CommandList started) {
  while (!started.empty()) {
    if (is_seeded()) {
      std::ranges::sort(started, {}, [](const auto& command) { return std::pair(command->rank, command->number); });
    }
    for (const std::shared_ptr<Command>& command : std::exchange(started, {})) {
      run(command, started);
    }
  }
}

// False if there was nothing for this thread to do. A command's work may call the program back, and so come here again.
bool run_lagging(StateLock& lock, const Enough& is_enough) {
  if (lagging->is_empty() || (runner != std::thread::id() && runner != std::this_thread::get_id())) {
    return false;
  }
  // A kernel must not still be running when the simulator's static objects are destroyed.
  [[maybe_unused]] static const int registered = std::atexit([] {
    StateLock at_exit;
    any_progress->wait(at_exit, [] { return runner == std::thread::id() || runner == std::this_thread::get_id(); });
  });
  const std::thread::id outer = std::exchange(runner, std::this_thread::get_id());
  // What other threads enqueue meanwhile is theirs to wait for.
  const std::uint64_t last = commands_enqueued;
  while (!is_enough || observed_commands != 0 || !is_enough()) {
    std::shared_ptr<Command> command = lagging->take_next(lock, last);
    if (!command) {
      break;
    }
    begin(lock, *command);
    lock.unlock();
    run_all({std::move(command)});
    lock.lock();
  }
  runner = outer;
  lagging->watch_rest(lock);
  any_progress->notify_all();
  return true;
}

void wait_until_ended(StateLock& lock, const Awaited& awaited) {
  const Enough is_enough = is_seeded() ? [&] { return awaited.has_ended(); } : Enough();
  run_lagging(lock, is_enough);
  std::optional<BlockedWait> blocked;
  while (!awaited.has_ended()) {
    if (run_lagging(lock, is_enough)) {
      continue;
    }
    start_late_callbacks(lock);
    if (!blocked && is_enabled(Check::deadlock)) {
      blocked.emplace(awaited);
    }
    if (behaviours().waits_spin) {
      lock.unlock();
      std::this_thread::yield();
      lock.lock();
    } else if (blocked) {
      any_progress->wait_for(lock, BlockedWait::between_looks);
    } else {
      any_progress->wait(lock);
    }
    if (blocked) {
      blocked->look(lock, !lagging->is_empty());
    }
  }
  restart_watchdog();
}

// Also waits for what another thread has begun to run.
void finish_lagging(StateLock& lock, const Enough& is_enough = nullptr) {
  while (runner != std::thread::id() && runner != std::this_thread::get_id()) {
    any_progress->wait(lock);
  }
  run_lagging(lock, is_enough);
}

void observe(StateLock& lock, Command& command) {
  if (command.type != CL_COMMAND_USER && !command.has_ended() && !std::exchange(command.is_observed, true)) {
    ++observed_commands;
    finish_lagging(lock);
  }
}

// Under a seed, for a command that has yet to join its queue. Meanwhile the device may have got on with an earlier one.
void choose_timing(StateLock& lock, Command& command) {
  Dice dice = command.queue->next_dice();
  command.is_slow = !dice.one_in(3);
  command.rank = dice.roll();
  if (command.can_signal_host()) {
    observe(lock, command);
  } else if (dice.one_in(8)) {
    run_lagging(lock, [has_run = false]() mutable { return std::exchange(has_run, true); });
  }
}

// Their work is left alone, in whatever state the fork caught it.
void fail_orphans() {
  if (!has_orphans.load(std::memory_order_relaxed) || !has_orphans.exchange(false)) {
    return;
  }
  CommandList started;
  for (const std::shared_ptr<Command>& command : orphans) {
    end(*command, {CL_OUT_OF_RESOURCES}, started);
  }
  run_all(std::move(started));
}

void carry_on_in_child() {
  abandon(any_progress);
  abandon(lagging);
  any_progress = new std::condition_variable;
  lagging = lagging->copy_for_child();
  runner = {};
  restart_callbacks_after_fork();
  restart_deadlock_check();
  SimulatorAtWork::forget_other_threads();
  disown_transfers();
  for (Queue* queue : all_queues) {
    for (const std::shared_ptr<Command>& command : queue->backlog().unfinished) {
      if (command->has_started) {
        orphans.push_back(command);
        has_orphans = true;
      }
    }
  }
  StateLock::the_mutex.unlock();
}

// Adds the commands that the caller must now run to `started`.
void mark_flushed(StateLock& lock, Queue& queue, CommandList& started) {
  for (const std::shared_ptr<Command>& command : queue.backlog().unfinished) {
    command->is_flushed = true;
    if (becomes_ready(lock, *command) && starts(lock, command)) {
      started.push_back(command);
    }
  }
}

void pass_to_device(Queue& queue) {
  if (behaviours().work_lags) {
    // So that what a flush reports does not depend on whether the watch has had a core.
    if (StateLock lock; lagging->is_overdue(lock) || runner != std::thread::id()) {
      finish_lagging(lock);
    }
  }
  if (!behaviours().work_needs_flush) {
    return;
  }
  CommandList started;
  StateLock lock;
  mark_flushed(lock, queue, started);
  lock.unlock();
  run_all(std::move(started));
}

// So that a program goes on after a missing flush has been reported, even on a driver that needs it.
void make_up_for_flushes(StateLock& lock) {
  if (!behaviours().work_needs_flush) {
    return;
  }
  CommandList started;
  for (Queue* queue : all_queues) {
    if (queue->timeline() != nullptr && queue->timeline()->last_flushed == queue->timeline()->last) {
      mark_flushed(lock, *queue, started);
    }
  }
  lock.unlock();
  run_all(std::move(started));
  lock.lock();
}

void check_flushes(StateLock& lock, const Position& awaited, CallStack enqueued_at) {
  note_flush(lock, *awaited.turn.timeline);
  if (check_wait(lock, awaited, enqueued_at)) {
    make_up_for_flushes(lock);
  }
}

}  // namespace

Queue::Queue(Context& context, Device& device, Settings settings)
    : context_(context), device_(device), flags_(settings.flags), settings_(std::move(settings)) {
  const StateLock lock;
  timeline_ = timeline_for(lock, *this);
  all_queues.insert(this);
  forget_hot_loops();
}

Queue::~Queue() {
  const StateLock lock;
  all_queues.erase(this);
  if (timeline_ != nullptr) {
    queue_destroyed(lock, *this);
  }
}

void open_scheduler() {
  pthread_atfork([] { StateLock::the_mutex.lock(); }, [] { StateLock::the_mutex.unlock(); }, carry_on_in_child);
}

std::shared_ptr<Command> submit(Queue& queue, cl_command_type type, CallSite site,
                                std::span<const Ref<Event>> wait_list, CommandWork work, Accesses accesses,
                                bool is_blocking) {
  fail_orphans();
  auto command = std::make_shared<Command>();
  command->type = type;
  command->enqueued_at = site.stack;
  command->is_profiled = (queue.flags() & CL_QUEUE_PROFILING_ENABLE) != 0;
  command->is_flushed = !behaviours().work_needs_flush;
  command->queue = queue;
  command->work = std::move(work);
  if (queue.timeline() != nullptr) {
    before_enqueue(*command, accesses, is_blocking, site.is_watched);
  }

  StateLock lock;
  start_lagging_callbacks(lock);
  if (lagging->is_full(commands_enqueued)) {
    finish_lagging(lock);
  }
  if (is_seeded()) {
    choose_timing(lock, *command);
  }
  command->number = ++commands_enqueued;
  stamp_enqueue(lock, *command);
  join_queue(lock, command, wait_list);
  const bool is_ready = becomes_ready(lock, *command);
  if (queue.timeline() != nullptr) {
    command_enqueued(lock, *command, wait_list, is_ready && !is_put_aside(*command));
  }
  if (is_ready && starts(lock, command)) {
    lock.unlock();
    CommandList started;
    run(command, started);
    run_all(std::move(started));
  } else {
    lock.unlock();
  }
  settle_prompt_callbacks();
  return command;
}

void flush(Queue& queue) {
  if (Timeline* timeline = queue.timeline()) {
    const StateLock lock;
    note_flush(lock, *timeline);
  }
  pass_to_device(queue);
}

void run_lagging_work() {
  StateLock lock;
  finish_lagging(lock);
}

cl_int set_user_status(Command& command, cl_int status) {
  CommandList started;
  StateLock lock;
  // What could already start goes first, however long it has lagged. A seed has its own order.
  if (!is_seeded()) {
    finish_lagging(lock);
  }
  const cl_int before = command.status;
  if (before <= CL_COMPLETE) {
    return before;
  }
  command.failure = std::min(status, CL_SUCCESS);
  command.status.store(status, std::memory_order_release);
  deliver(lock, take_due_callbacks(lock, command), behaviours().user_event_callbacks_on_caller);
  if (command.has_ended()) {
    note_user_event_ended(lock, command);
    start_followers(lock, command, started);
  }
  lock.unlock();
  run_all(std::move(started));
  behaviours().work_lags ? settle_prompt_callbacks() : settle_callbacks();
  return before;
}

cl_int poll(Command& command) {
  fail_orphans();
  if (work_may_lag()) {
    StateLock lock;
    if (!command.has_ended() &&
        (std::exchange(command.was_polled, true) || lagging->is_overdue(lock) || runner != std::thread::id())) {
      finish_lagging(lock, is_seeded() ? [&] { return command.has_ended(); } : Enough());
    }
    catch_up_with(lock, command.has_ended() ? command.times.ended : 0);
  }
  return command.status;
}

cl_int show_status(Command& command) {
  if (is_onlookers_call) {
    const StateLock lock;
    return has_timeline(command) && !is_known(command.order.position.turn) ? CL_QUEUED : command.status.load();
  }
  const cl_int status = poll(command);
  if (!is_yet_to_be_learnt(command)) {
    return status;
  }
  StateLock lock;
  const ShownStatus shown = check_poll(lock, command, status);
  tell_status(lock, command, shown.status);
  if (shown.is_released) {
    make_up_for_flushes(lock);
  } else if (command.gates_followers() && is_enabled(Check::deadlock)) {
    check_gated_poll(lock, command);
  }
  return shown.status;
}

void wait_for(Command& command) {
  fail_orphans();
  const bool is_news = is_yet_to_be_learnt(command);
  if (!command.has_ended() || is_news || work_may_lag() || behaviours().watchdog_counts_backlog) {
    Ref<Queue> queue;
    StateLock lock;
    if (!command.is_flushed) {
      queue = command.queue;
      lock.unlock();
      flush(*queue);
      lock.lock();
    }
    if (is_news) {
      check_flushes(lock, command.order.position, command.enqueued_at);
    }
    wait_until_ended(lock, {.command = &command});
    if (is_news) {
      tell_status(lock, command, CL_COMPLETE);
    }
    catch_up_with(lock, command.times.ended);
  }
  settle_callbacks();
}

void wait_for(Queue& queue) {
  fail_orphans();
  pass_to_device(queue);
  {
    StateLock lock;
    const Awaited awaited{.queue = &queue, .last = commands_enqueued};
    if (queue.timeline() == nullptr) {
      wait_until_ended(lock, awaited);
    } else {
      const Position end = end_of(*queue.timeline());
      check_flushes(lock, end, CallStack::unknown);
      wait_until_ended(lock, awaited);
      tell_finished(lock, end);
    }
    catch_up_with(lock, queue.backlog().last_end);
  }
  settle_callbacks();
}

void add_callback(EventCallback callback) {
  Command& command = callback.event->command();
  StateLock lock;
  command.callbacks.push_back(std::move(callback));
  deliver(lock, take_due_callbacks(lock, command, true), behaviours().late_callbacks_on_caller);
  // The program may now wait with no further call.
  if (is_seeded()) {
    observe(lock, command);
  } else {
    run_lagging(lock);
  }
  lock.unlock();
  settle_prompt_callbacks();
}

void notice_release(Command& command) {
  {
    StateLock lock;
    deliver(lock, take_due_callbacks(lock, command, true));
  }
  settle_callbacks();
}

}  // namespace clmimic::sim
