#include "sim/checks/host/command_hooks.hpp"

#include "icd/between_tests.hpp"
#include "sim/checks/host/host_transfers.hpp"
#include "sim/checks/host/svm_uses.hpp"
#include "sim/checks/host/timeline.hpp"
#include "sim/checks/host/unflushed.hpp"
#include "sim/checks/host/unordered.hpp"

namespace clmimic::sim {
namespace {

SchedulerActivity activity_so_far;
// Programs often make their second queue just when they need it. Tracing so few kernels for that costs nothing.
constexpr unsigned first_traces = 8;
unsigned traces_in_case = first_traces;
const AtEndOfTest renew_traces([] { traces_in_case = first_traces; });

void place(Command& command, std::span<const Ref<Event>> wait_list) {
  const bool is_in_order = (command.queue->flags() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  Position& position = command.order.position;
  take_next_position(
      *command.queue->timeline(),
      is_in_order || (command.only_orders() && wait_list.empty()) ? Ordering::after_all : Ordering::after_barrier,
      position);
  if (!wait_list.empty()) {
    put_after(position, wait_list);
  }
  if (command.type == CL_COMMAND_BARRIER && !is_in_order) {
    make_barrier(position);
  }
}

void choose_tracing(const StateLock& lock, Command& command) {
  const bool is_alone = !has_rivals(lock, *command.queue);
  if ((!is_alone || traces_in_case != 0) && is_enabled(Check::unordered)) {
    command.order.is_traced = true;
    command.order.is_traced_in_case = is_alone;
    traces_in_case -= is_alone ? 1 : 0;
  }
}

void after_learning(const StateLock& lock) {
  if (has_host_transfers()) {
    finish_known_transfers(lock);
  }
}

}  // namespace

Timeline* timeline_for(const StateLock& /*lock*/, const Queue& queue) {
  constexpr std::array checks{Check::write_source, Check::unwaited_read, Check::unordered, Check::unflushed,
                              Check::deadlock};
  if (queue.size() || std::ranges::none_of(checks, is_enabled)) {
    return nullptr;
  }
  return &open_timeline(queue);
}

void queue_destroyed(const StateLock& lock, const Queue& queue) {
  close_timeline(*queue.timeline());
  after_learning(lock);
}

void before_enqueue(Command& command, Accesses accesses, bool is_blocking, bool is_watched) {
  command.order.accesses = accesses;
  command.order.is_blocking = is_blocking;
  command.order.is_watched = is_watched;
  if (is_watched && !is_blocking && !accesses.empty()) {
    note_what_is_lent(command, accesses);
  }
}

void command_enqueued(const StateLock& lock, Command& command, std::span<const Ref<Event>> wait_list, bool starts_now) {
  CommandOrder& order = command.order;
  Timeline& timeline = *command.queue->timeline();
  ++activity_so_far.progress;
  if (timeline.last_flushed == timeline.last) {
    timeline.first_unflushed_at = command.enqueued_at;
  }
  place(command, wait_list);
  if (order.is_blocking) {
    note_flush(lock, timeline);
  } else if (std::ranges::any_of(order.accesses, [](const CommandAccess& access) { return access.svm != nullptr; })) {
    note_svm_uses(lock, command);
  }
  if (!starts_now && !order.is_blocking) {
    order.kept_accesses.assign(order.accesses.begin(), order.accesses.end());
    order.accesses = order.kept_accesses;
  }
  if (order.lends_source || order.lends_target) {
    // Behind a user event, or while a command is at work, its memory may rightly be about to change.
    const bool watches_now = !starts_now && work_may_lag() && !command.is_gated && activity_so_far.running == 0;
    transfer_enqueued(lock, command, starts_now, watches_now);
  }
}

void command_starts(const StateLock& lock, Command& command) {
  CommandOrder& order = command.order;
  ++activity_so_far.running;
  if (command.has_failed_event) {
    order.accesses = {};
    return;
  }
  if (command.can_signal_host()) {
    learn_past(order.position);
    after_learning(lock);
  }
  if (has_host_transfers()) {
    if (command.calls_host() || command.type == CL_COMMAND_MIGRATE_MEM_OBJECTS) {
      settle_all_transfers(lock);
    }
    for (const CommandAccess& access : order.accesses) {
      settle_transfers(lock, order.position.turn, access);
    }
    transfer_starts(lock, command);
  }
  if (order.is_watched && command.is_kernel()) {
    choose_tracing(lock, command);
  } else if (order.is_watched && !order.accesses.empty() && is_enabled(Check::unordered)) {
    check_accesses(lock, command);
  }
  order.accesses = {};
}

void command_ends(const StateLock& lock, Command& command, bool has_succeeded) {
  CommandOrder& order = command.order;
  --activity_so_far.running;
  ++activity_so_far.progress;
  if (order.lends_target) {
    read_ended(lock, command, has_succeeded);
  }
  // This spares its call a second turn at the lock.
  if (order.is_blocking && !needs_flush(lock, order.position)) {
    tell_status(lock, command, CL_COMPLETE);
  }
}

// OpenCL 3.0 calls such a write complete, so all that is before it counts as known.
void write_returned_early(Queue& queue) {
  if (Timeline* timeline = queue.timeline()) {
    const StateLock lock;
    note_flush(lock, *timeline);
    Position write = end_of(*timeline);
    --write.follows;
    learn_past(write);
    after_learning(lock);
  }
}

void tell_status(const StateLock& lock, Command& command, cl_int status) {
  CommandOrder& order = command.order;
  if (order.position.turn.timeline == nullptr) {
    return;
  }
  order.status_shown = std::min(order.status_shown, status);
  if (status <= CL_COMPLETE) {
    learn(order.position);
  } else if (status == CL_RUNNING) {
    learn_past(order.position);
  }
  after_learning(lock);
  order.is_learnt.store(order.status_shown <= CL_COMPLETE, std::memory_order_release);
}

void tell_status(Command& command, cl_int status) {
  if (command.order.position.turn.timeline != nullptr && !command.order.is_learnt.load(std::memory_order_acquire)) {
    const StateLock lock;
    tell_status(lock, command, status);
  }
}

void tell_finished(const StateLock& lock, const Position& end) {
  learn_past(end);
  after_learning(lock);
}

void tell_destruction(const Context& context) {
  const StateLock lock;
  for (Timeline* timeline : timelines_of(context)) {
    learn_past(end_of(*timeline));
  }
  after_learning(lock);
}

void memory_freed(const StateLock& lock, const void* start, std::size_t size) {
  const Region bytes = Region::linear(to_word(start), size);
  forget_transfers(lock, bytes);
  forget_touches(lock, bytes);
  forget_svm_uses(lock, bytes);
}

SchedulerActivity scheduler_activity() { return activity_so_far; }

}  // namespace clmimic::sim
