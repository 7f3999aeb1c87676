// Orders commands, runs them, and keeps the simulated clock. Any thread may call any of this.
//
// A command starts as soon as nothing is ahead of it, on the thread that made that so: the one that enqueued it, set
// its user event or finished the command before it. So there is nothing to flush, and waiting is seldom needed.
#pragma once

#include <span>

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
    // Whether it has this command in its wait list, and so fails with it, or only comes later in the queue.
    bool awaits_event;
  };

  [[nodiscard]] bool has_ended() const { return status <= CL_COMPLETE; }

  cl_command_type type = CL_COMMAND_USER;
  bool is_profiled = false;
  std::atomic<cl_int> status = CL_SUBMITTED;
  // Final once it has ended.
  Times times;
  bool has_failed_event = false;

  // The rest is the scheduler's, and is empty once the command has ended.
  Ref<Queue> queue;
  CommandWork work;
  std::list<std::shared_ptr<Command>>::iterator place;
  std::uint64_t number_in_queue = 0;
  // Whether it comes after all that its queue had before it.
  bool follows_all = false;
  bool has_started = false;
  std::uint32_t events_ahead = 0;
  std::uint32_t commands_ahead = 0;
  std::vector<Follower> followers;
  std::vector<EventCallback> callbacks;
};

// Must come before the first command.
void open_scheduler();

// A marker or a barrier orders the queue as its type says. `work` may be empty.
std::shared_ptr<Command> submit(Queue& queue, cl_command_type type, std::span<const Ref<Event>> wait_list,
                                CommandWork work);

// For a user event's command. False if it has ended already.
bool end_user_command(Command& command, cl_int status);

cl_int poll(const Command& command);
void wait_for(const Command& command);
// Waits for the commands that it has now.
void wait_for(Queue& queue);

void add_callback(EventCallback callback);

// Later at every call.
Nanoseconds read_clock();

}  // namespace clmimic::sim
