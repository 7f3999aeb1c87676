// Runs commands, and waits for them. Any thread may call any of this.
//
// A command starts as soon as nothing is ahead of it, on the thread that made that so: the one that enqueued it, set
// its user event or finished the command before it. So there is nothing to flush, and waiting is seldom needed.
//
// Where a profile's work lags, such a command is put aside until some thread waits, polls it twice or moves on (see
// host_watch.hpp). One thread at a time then runs all that lags, in the order of enqueueing.
//
// Under a seed, chance decides which commands lag and in what order they run, and a wait runs no more than it needs.
#pragma once

#include "sim/checks/host/hot_loops.hpp"
#include "sim/runtime/core/access.hpp"
#include "sim/runtime/core/command.hpp"

namespace clmimic::sim {

// Must come before the first command.
void open_scheduler();

// A marker or a barrier orders the queue as its type says. `work` may be empty. One that is blocking must be waited
// for.
std::shared_ptr<Command> submit(Queue& queue, cl_command_type type, CallSite site,
                                std::span<const Ref<Event>> wait_list, CommandWork work, Accesses accesses,
                                bool is_blocking);
void flush(Queue& queue);
void run_lagging_work();

// For a user event's command. Returns the status that it had, and does nothing if that was an end.
cl_int set_user_status(Command& command, cl_int status);

cl_int poll(Command& command);
// The same for a query of the status, whose answer lags behind for as long as the command needs a flush.
cl_int show_status(Command& command);
// These flush the queue. The second waits for the commands that it has now.
void wait_for(Command& command);
void wait_for(Queue& queue);

void add_callback(EventCallback callback);
// For the callbacks that wait until the program has released the event.
void notice_release(Command& command);

}  // namespace clmimic::sim
