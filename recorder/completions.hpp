// Commands whose results are recorded after their calls have returned.
//
// The bytes of a non-blocking read must be taken after the device has delivered them, and before the program can
// know that it has. So every call from which the program could learn that first collects what has finished.
#pragma once

#include "icd/gates.hpp"
#include "recorder/device_memory.hpp"

namespace clmimic {

struct PendingCommand {
  PendingCommand(const Invocation& invocation, Word own_event, bool on_in_order_queue);
  PendingCommand(const PendingCommand&) = delete;
  PendingCommand& operator=(const PendingCommand&) = delete;
  // Releases the event, so the recorder's lock must not be held.
  ~PendingCommand();

  const Driver& driver;
  const Serial serial;
  const Word queue;
  const Word event;
  const bool in_order;
  const bool is_map;
  const bool is_unmap;
  const bool is_native_kernel;
  bool is_profiled = false;

  // The recorder's lock guards the rest. Each of the next three is emptied once it is recorded.
  std::optional<Region> download;
  std::optional<Region> upload;
  std::vector<WatchedUse> watched;

  Gates gates;

  // A kernel that has not finished may be filling the upload's source.
  bool upload_awaits_device = false;
  // For an unmap behind a user event: the map that it ends.
  std::weak_ptr<PendingCommand> ends_map;
  // Counts up as commands are added.
  std::uint64_t arrival = 0;
};

using PendingRef = std::shared_ptr<PendingCommand>;

void add_pending(const PendingRef& command);

// What a call that has just returned proves, in case the events' statuses lag behind.
struct Drained {
  Word queue = 0;
  std::uint64_t before_arrival = 0;
};
std::uint64_t next_arrival();

// Records all that has finished.
void collect_finished(Drained drained = {});
// The same for bytes alone, with as few driver calls as can be: in a callback the driver may be holding its locks.
// `event` is the one that the callback is about, if any.
void collect_bytes_in_callback(Word event = 0, cl_int status = CL_COMPLETE);

// Waits for a command that no user event holds back, and collects it.
void wait_and_collect(const PendingRef& command);
// Called before a read into `host` is enqueued, so that it can't overwrite what has yet to be recorded.
void protect_from_overwriting(const Region& host);
// Called when the call `serial` is about to set a user event, which already counts as open. That is the last chance
// to see the input of the commands that it lets go.
void collect_ungated_input(Serial serial);

// Whether the recorder holds a reference to this event.
bool is_pending_event(Word event);

// The caller holds the recorder's lock for the rest.
bool is_being_downloaded(const Region& host);
// Other than by a download: through watched memory, or from a native kernel.
bool may_device_write_to(const Region& host);
// Records host memory, and keeps that from being found again as a change to watched memory.
void record_host_bytes(Serial serial, Purpose purpose, const Region& host);

}  // namespace clmimic
