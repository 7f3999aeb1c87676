#include "sim/runtime/core/command.hpp"

namespace clmimic::sim {
namespace {

bool is_in_order(const Queue& queue) {
  return (queue.flags() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0 ||
         (behaviours().out_of_order_queues == OutOfOrderQueues::keep_order && !is_seeded());
}

bool follows_all(const Command& command, bool has_wait_list) {
  if (is_in_order(*command.queue)) {
    return true;
  }
  return command.type == CL_COMMAND_MARKER ? !has_wait_list || behaviours().listed_markers_wait_for_all
                                           : command.only_orders() && !has_wait_list;
}

void follow(Command& earlier, const std::shared_ptr<Command>& command, bool awaits_event) {
  earlier.followers.push_back({command, awaits_event});
  command->is_gated = command->is_gated || earlier.gates_followers();
  ++(awaits_event ? command->events_ahead : command->commands_ahead);
}

void inherit_failure(Command& command, const Command& earlier) {
  if (earlier.failure != CL_SUCCESS && !command.is_ready && !command.has_failed_event) {
    command.failure = earlier.failure;
    command.has_failed_event = true;
  }
}

void await(const Event& event, const std::shared_ptr<Command>& command) {
  Command& earlier = event.command();
  if (behaviours().failure_spreads == FailureSpreads::through_other_queues_events &&
      event.queue() == command->queue.get() && is_in_order(*command->queue)) {
    return;
  }
  if (!earlier.has_ended()) {
    follow(earlier, command, true);
    return;
  }
  command->times.started = std::max(command->times.started, earlier.times.ended);
  if (earlier.failure == CL_SUCCESS || earlier.has_met_fault) {
    return;
  }
  if (behaviours().event_failed_earlier == EventFailedEarlier::fails_command) {
    inherit_failure(*command, earlier);
  } else if (behaviours().event_failed_earlier == EventFailedEarlier::holds_command) {
    ++command->events_ahead;
  }
}

}  // namespace

void join_queue(const StateLock& /*lock*/, const std::shared_ptr<Command>& command,
                std::span<const Ref<Event>> wait_list) {
  for (const Ref<Event>& event : wait_list) {
    await(*event, command);
  }
  Queue::Backlog& backlog = command->queue->backlog();
  command->follows_all = follows_all(*command, !wait_list.empty());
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
  backlog.barrier = command->type == CL_COMMAND_BARRIER ? command.get() : backlog.barrier;
  backlog.last_worker = command->only_orders() ? backlog.last_worker : command->number;
  const bool waits_for_host = command->is_gated || !command->is_flushed;
  command->show_unstarted(waits_for_host ? behaviours().gated_is_queued : behaviours().waiting_is_queued);
}

Ref<Queue> leave_queue(const StateLock& /*lock*/, Command& command) {
  Queue::Backlog& backlog = command.queue->backlog();
  backlog.barrier = backlog.barrier == &command ? nullptr : backlog.barrier;
  backlog.unfinished.erase(command.place);
  backlog.last_end = std::max(backlog.last_end, command.times.ended);
  return std::move(command.queue);
}

bool becomes_ready(const StateLock& /*lock*/, Command& command) {
  const bool awaits_events =
      command.events_ahead != 0 && (!command.has_failed_event || behaviours().cancellations_wait_for_all);
  if (command.is_ready || !command.is_flushed || command.commands_ahead != 0 || awaits_events) {
    return false;
  }
  command.is_ready = true;
  return true;
}

CommandList release_followers(const StateLock& lock, Command& command) {
  CommandList ready;
  for (Command::Follower& follower : command.followers) {
    Command& next = *follower.command;
    --(follower.awaits_event ? next.events_ahead : next.commands_ahead);
    if (!next.is_ready) {
      next.times.started = std::max(next.times.started, command.times.ended);
    }
    // What comes after a fault meets the same fault.
    if (!command.has_met_fault &&
        (follower.awaits_event || behaviours().failure_spreads == FailureSpreads::through_events_and_queue)) {
      inherit_failure(next, command);
    }
    if (becomes_ready(lock, next)) {
      ready.push_back(std::move(follower.command));
    }
  }
  command.followers = {};
  return ready;
}

}  // namespace clmimic::sim
