// The `unflushed` check. The simulator needs no flush, so this follows which commands a driver could still be keeping
// from its device. Once one has been reported, it counts as flushed, and the program goes on.
#pragma once

#include "sim/checks/host/timeline.hpp"
#include "sim/runtime/core/command.hpp"

namespace clmimic::sim {

inline void note_flush(const StateLock& /*lock*/, Timeline& timeline) { timeline.last_flushed = timeline.last; }
// Whether it, or a command that it comes after, has not been flushed.
bool needs_flush(const StateLock& lock, const Position& position);

// Before a wait, once that has flushed its own queue. If another thread could yet flush what it depends on, this
// gives up the lock and waits for that. True if it has made a report.
bool check_wait(StateLock& lock, const Position& awaited, CallStack enqueued_at);

// Before an event's callback. If that needs a flush and the program has stopped making calls, this holds it back for
// long enough to see whether the program can only be waiting for it. Hold no lock.
void check_callback(const Command& command);

struct ShownStatus {
  cl_int status;
  // Whether the command has only now come to count as flushed.
  bool is_released = false;
};

// What a status query says of a command whose real status is this: not yet complete, for as long as it needs a flush.
ShownStatus check_poll(const StateLock& lock, Command& command, cl_int status);

}  // namespace clmimic::sim
