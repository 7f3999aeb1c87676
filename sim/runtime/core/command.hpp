// A command, and what it waits for. All of this is under the StateLock.
#pragma once

#include <span>

#include "sim/checks/host/command_order.hpp"
#include "sim/runtime/core/event_callbacks.hpp"

namespace clmimic::sim {

struct Command {
  struct Times {
    Nanoseconds queued = 0;
    Nanoseconds submitted = 0;
    Nanoseconds started = 0;
    Nanoseconds ended = 0;
  };

  struct Follower {
    std::shared_ptr<Command> command;
    // Whether it has this command in its wait list, or only comes later in the queue.
    bool awaits_event;
  };

  [[nodiscard]] bool has_ended() const { return status <= CL_COMPLETE; }
  [[nodiscard]] bool only_orders() const { return type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER; }
  [[nodiscard]] bool is_kernel() const { return type == CL_COMMAND_NDRANGE_KERNEL || type == CL_COMMAND_TASK; }
  [[nodiscard]] bool calls_host() const { return type == CL_COMMAND_NATIVE_KERNEL || type == CL_COMMAND_SVM_FREE; }
  // Whether the program could see that it has started, with no call. For one that has not ended.
  [[nodiscard]] bool can_signal_host() const {
    return calls_host() || (is_kernel() && queue->context().has_svm_atomics());
  }
  [[nodiscard]] bool gates_followers() const { return type == CL_COMMAND_USER ? !has_ended() : is_gated && !is_ready; }
  void show_unstarted(bool is_queued) { status.store(is_queued ? CL_QUEUED : CL_SUBMITTED, std::memory_order_relaxed); }

  cl_command_type type = CL_COMMAND_USER;
  CallStack enqueued_at = CallStack::unknown;
  bool is_profiled = false;
  // What its event says. It may be read with no lock, and so may the next four once it says that the command has ended.
  std::atomic<cl_int> status = CL_SUBMITTED;
  Times times;
  // The error with which it failed, or with which the first did of those whose failure spread to it.
  cl_int failure = CL_SUCCESS;
  bool has_failed_event = false;
  bool has_met_fault = false;

  // The rest is the scheduler's. The references are dropped when the command ends.
  Ref<Queue> queue;
  CommandWork work;
  std::list<std::shared_ptr<Command>>::iterator place;
  // Among those of all queues.
  std::uint64_t number = 0;
  // Whether it comes after all that its queue had before it.
  bool follows_all = false;
  bool is_flushed = true;
  // Whether it was enqueued behind a user event that was not set, however indirectly.
  bool is_gated = false;
  // Whether it has stopped waiting for other commands, and whether its work has begun.
  bool is_ready = false;
  bool has_started = false;
  bool was_polled = false;
  // Under a seed: whether it lags, whether the program could be waiting for it with no call, and its place among
  // those that could start.
  bool is_slow = false;
  bool is_observed = false;
  std::uint16_t rank = 0;
  std::uint32_t events_ahead = 0;
  std::uint32_t commands_ahead = 0;
  std::vector<Follower> followers;
  std::vector<EventCallback> callbacks;
  CommandOrder order;
};

using CommandList = std::vector<std::shared_ptr<Command>>;

// Puts it at the end of its queue, behind whatever it must wait for.
void join_queue(const StateLock& lock, const std::shared_ptr<Command>& command, std::span<const Ref<Event>> wait_list);
// Returns the queue, for the caller to drop with no lock held.
[[nodiscard]] Ref<Queue> leave_queue(const StateLock& lock, Command& command);

// True only once. One whose event has failed waits for no other event.
bool becomes_ready(const StateLock& lock, Command& command);
// For a command that has ended. Returns those that become ready.
CommandList release_followers(const StateLock& lock, Command& command);

}  // namespace clmimic::sim
