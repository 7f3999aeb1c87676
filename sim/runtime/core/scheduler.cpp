#include "sim/runtime/core/scheduler.hpp"

#include <pthread.h>

#include <condition_variable>
#include <set>

#include "sim/engine/threads.hpp"
#include "sim/runtime/core/findings.hpp"

namespace clmimic::sim {
namespace {

using CommandList = std::vector<std::shared_ptr<Command>>;

// What each look at the clock adds to it.
constexpr Nanoseconds tick = 250;

// Under the StateLock. One clock serves all the devices, and no two commands overlap on it.
Nanoseconds now = 1'000'000'000;
std::set<Queue*>& all_queues = *new std::set<Queue*>;
std::condition_variable* any_ended = new std::condition_variable;
// What other threads were running when this process was forked from theirs.
CommandList& orphans = *new CommandList;
std::atomic<bool> has_orphans = false;

// Decides where work starts. What may wait for the host can't run on the host's own thread.
bool needs_own_thread(const Command& command) {
  const bool is_kernel = command.type == CL_COMMAND_NDRANGE_KERNEL || command.type == CL_COMMAND_TASK;
  return command.type == CL_COMMAND_NATIVE_KERNEL || (is_kernel && command.queue->context().has_svm_atomics());
}

void post_due_callbacks(const StateLock& lock, Command& command) {
  const cl_int status = command.status;
  for (EventCallback& callback : command.callbacks) {
    if (status <= callback.status) {
      callback.status = status < 0 ? status : callback.status;
      post_callback(lock, std::move(callback));
    }
  }
  std::erase_if(command.callbacks, [](const EventCallback& callback) { return !callback.event; });
}

// True if the caller must now run it. One whose event has failed waits for no other event.
bool start_if_ready(const StateLock& lock, Command& command) {
  if (command.has_started || command.commands_ahead != 0 || (command.events_ahead != 0 && !command.has_failed_event)) {
    return false;
  }
  command.has_started = true;
  if (!command.has_failed_event) {
    command.status.store(CL_RUNNING, std::memory_order_release);
    post_due_callbacks(lock, command);
  }
  return true;
}

// Adds the commands that can now start to `ready`.
void end(const StateLock& lock, Command& command, cl_int status, CommandList& ready) {
  command.status.store(status, std::memory_order_release);
  post_due_callbacks(lock, command);
  for (Command::Follower& follower : command.followers) {
    Command& next = *follower.command;
    --(follower.awaits_event ? next.events_ahead : next.commands_ahead);
    if (follower.awaits_event && status < 0 && !next.has_started) {
      next.has_failed_event = true;
    }
    if (start_if_ready(lock, next)) {
      ready.push_back(std::move(follower.command));
    }
  }
  command.followers = {};
  any_ended->notify_all();
}

void end_in_queue(Command& command, Result<Nanoseconds> outcome, CommandList& ready) {
  Ref<Queue> queue;
  const StateLock lock;
  if (command.has_ended()) {
    return;
  }
  queue = std::move(command.queue);
  command.times.started = now += tick;
  command.times.ended = now += queue->device().profile().command_nanoseconds + (outcome.ok() ? outcome.value() : 0);
  Queue::Backlog& backlog = queue->backlog();
  backlog.barrier = backlog.barrier == &command ? nullptr : backlog.barrier;
  backlog.unfinished.erase(command.place);
  end(lock, command, outcome.status().code(), ready);
}

Result<Nanoseconds> do_work(Command& command) {
  const CommandWork work = std::exchange(command.work, nullptr);
  if (command.has_failed_event) {
    return Status(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  }
  try {
    return work ? work() : Nanoseconds{0};
  } catch (const std::exception&) {
    return status_of_current_exception();
  }
}

void run_all(CommandList ready);

void run(const std::shared_ptr<Command>& command, CommandList& ready) {
  const auto run_apart = [&command] {
    return start_thread([command] {
      CommandList next;
      end_in_queue(*command, do_work(*command), next);
      run_all(std::move(next));
    });
  };
  if (!needs_own_thread(*command) || !run_apart()) {
    end_in_queue(*command, do_work(*command), ready);
  }
}

// Goes on with those that they let start, in a loop, so that a chain of any length needs no stack.
void run_all(CommandList ready) {
  while (!ready.empty()) {
    for (const std::shared_ptr<Command>& command : std::exchange(ready, {})) {
      run(command, ready);
    }
  }
}

// Their work is left alone, in whatever state the fork caught it.
void fail_orphans() {
  if (!has_orphans.load(std::memory_order_relaxed) || !has_orphans.exchange(false)) {
    return;
  }
  CommandList ready;
  for (const std::shared_ptr<Command>& command : orphans) {
    end_in_queue(*command, Status(CL_OUT_OF_RESOURCES), ready);
  }
  run_all(std::move(ready));
}

void carry_on_in_child() {
  any_ended = new std::condition_variable;
  restart_callbacks_after_fork();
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

void follow(Command& earlier, const std::shared_ptr<Command>& command, bool awaits_event) {
  earlier.followers.push_back({command, awaits_event});
  ++(awaits_event ? command->events_ahead : command->commands_ahead);
}

void join_queue(Queue::Backlog& backlog, const std::shared_ptr<Command>& command) {
  if (command->follows_all) {
    for (auto earlier = backlog.unfinished.rbegin(); earlier != backlog.unfinished.rend(); ++earlier) {
      follow(**earlier, command, false);
      if ((*earlier)->follows_all) {
        break;
      }
    }
  } else if (backlog.barrier != nullptr) {
    follow(*backlog.barrier, command, false);
  }
  command->place = backlog.unfinished.insert(backlog.unfinished.end(), command);
  command->number_in_queue = backlog.commands_enqueued++;
  backlog.barrier = command->type == CL_COMMAND_BARRIER ? command.get() : backlog.barrier;
}

}  // namespace

Queue::Queue(Context& context, Device& device, cl_command_queue_properties flags,
             std::vector<cl_queue_properties> properties)
    : context_(context), device_(device), flags_(flags), properties_(std::move(properties)) {
  const StateLock lock;
  all_queues.insert(this);
}

Queue::~Queue() {
  const StateLock lock;
  all_queues.erase(this);
}

void open_scheduler() {
  pthread_atfork([] { StateLock::the_mutex.lock(); }, [] { StateLock::the_mutex.unlock(); }, carry_on_in_child);
}

std::shared_ptr<Command> submit(Queue& queue, cl_command_type type, std::span<const Ref<Event>> wait_list,
                                CommandWork work) {
  fail_orphans();
  auto command = std::make_shared<Command>();
  command->type = type;
  command->is_profiled = (queue.flags() & CL_QUEUE_PROFILING_ENABLE) != 0;
  command->queue = queue;
  command->work = std::move(work);
  command->follows_all = (queue.flags() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0 ||
                         (wait_list.empty() && (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER));

  StateLock lock;
  command->times.queued = now += tick;
  command->times.submitted = now += tick;
  for (const Ref<Event>& event : wait_list) {
    if (!event->command().has_ended()) {
      follow(event->command(), command, true);
    } else if (event->command().status < 0) {
      command->has_failed_event = true;
    }
  }
  join_queue(queue.backlog(), command);
  if (start_if_ready(lock, *command)) {
    lock.unlock();
    CommandList ready;
    run(command, ready);
    run_all(std::move(ready));
  }
  return command;
}

bool end_user_command(Command& command, cl_int status) {
  CommandList ready;
  {
    const StateLock lock;
    if (command.has_ended()) {
      return false;
    }
    end(lock, command, status, ready);
  }
  run_all(std::move(ready));
  settle_callbacks();
  return true;
}

cl_int poll(const Command& command) {
  fail_orphans();
  return command.status;
}

void wait_for(const Command& command) {
  if (poll(command) > CL_COMPLETE) {
    StateLock lock;
    any_ended->wait(lock, [&] { return command.has_ended(); });
  }
  settle_callbacks();
}

void wait_for(Queue& queue) {
  fail_orphans();
  {
    StateLock lock;
    const Queue::Backlog& backlog = queue.backlog();
    const std::uint64_t count = backlog.commands_enqueued;
    any_ended->wait(lock,
                    [&] { return backlog.unfinished.empty() || backlog.unfinished.front()->number_in_queue >= count; });
  }
  settle_callbacks();
}

void add_callback(EventCallback callback) {
  Command& command = callback.event->command();
  const StateLock lock;
  command.callbacks.push_back(std::move(callback));
  post_due_callbacks(lock, command);
}

Nanoseconds read_clock() {
  const StateLock lock;
  return now += tick;
}

}  // namespace clmimic::sim
