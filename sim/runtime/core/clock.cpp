#include "sim/runtime/core/clock.hpp"

#include "icd/between_tests.hpp"
#include "sim/runtime/takeover/impositions.hpp"

namespace clmimic::sim {
namespace {

constexpr Nanoseconds tick = 250;

// Under the StateLock.
Nanoseconds host_time = 0;
Nanoseconds all_busy_until = 0;
// Set only by a takeover. It wraps around to move the clock back.
Nanoseconds clock_shift = 0;
const AtEndOfDriver reset_clock([] { host_time = all_busy_until = 0; });

// What a command keeps busy besides its device.
Nanoseconds& shared_busy_until(Queue& queue) {
  switch (behaviours().devices_overlap) {
    case DevicesOverlap::never:
      return all_busy_until;
    case DevicesOverlap::across_contexts:
      return queue.context().busy_until();
    case DevicesOverlap::always:
      break;
  }
  return queue.device().root().busy_until();
}

}  // namespace

void stamp_enqueue(const StateLock& /*lock*/, Command& command) {
  command.times.queued = host_time += tick;
  command.times.submitted = host_time += tick;
}

void stamp_end(const StateLock& /*lock*/, Command& command, Nanoseconds work) {
  Queue& queue = *command.queue;
  Command::Times& times = command.times;
  const Nanoseconds duration = queue.device().profile().command_nanoseconds + work;
  if (!work_may_lag()) {
    times.started = host_time += tick;
    times.ended = host_time += duration;
    return;
  }
  Nanoseconds& device = queue.device().root().busy_until();
  Nanoseconds& shared = shared_busy_until(queue);
  times.started = std::max({times.started, times.submitted, device, shared}) + tick;
  times.ended = device = shared = times.started + duration;
}

void catch_up_with(const StateLock& /*lock*/, Nanoseconds time) { host_time = std::max(host_time, time); }

Nanoseconds on_clock(Nanoseconds time) { return behaviours().clock_start + clock_shift + time; }

void set_clock(cl_ulong time) {
  const StateLock lock;
  clock_shift += time - on_clock(host_time);
}

Nanoseconds read_clock() {
  const StateLock lock;
  return on_clock(host_time += tick);
}

}  // namespace clmimic::sim
