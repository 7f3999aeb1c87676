// What the scheduler and the calls tell the checks of time and order. Unless it says otherwise, a function is only for
// a queue that has a timeline, or for one of its commands.
#pragma once

#include "sim/runtime/core/command.hpp"

namespace clmimic::sim {

// For any queue. Null if those checks are all off.
Timeline* timeline_for(const StateLock& lock, const Queue& queue);
void queue_destroyed(const StateLock& lock, const Queue& queue);

// Hold no lock.
void before_enqueue(Command& command, Accesses accesses, bool is_blocking, bool is_watched);
void command_enqueued(const StateLock& lock, Command& command, std::span<const Ref<Event>> wait_list, bool starts_now);
void command_starts(const StateLock& lock, Command& command);
void command_ends(const StateLock& lock, Command& command, bool has_succeeded);
// For any queue. A blocking write has returned before its end, as some drivers let it. Hold no lock.
void write_returned_early(Queue& queue);

// The program learns of a status. These are for any command, and the second takes the lock if it needs it.
void tell_status(const StateLock& lock, Command& command, cl_int status);
void tell_status(Command& command, cl_int status);
// The program has waited for the position that end_of gave.
void tell_finished(const StateLock& lock, const Position& end);
// For any context. A destructor callback says that the commands which used an object are complete, and which those are
// is not kept, so it counts for them all. Hold no lock.
void tell_destruction(const Context& context);
// For any memory of the simulator's.
void memory_freed(const StateLock& lock, const void* start, std::size_t size);

// Under the StateLock.
struct SchedulerActivity {
  std::size_t running = 0;
  // It changes whenever a command is enqueued or ends.
  std::uint64_t progress = 0;
};
SchedulerActivity scheduler_activity();

}  // namespace clmimic::sim
