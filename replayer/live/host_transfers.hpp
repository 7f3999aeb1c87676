// Moves bytes between the live program's memory and the trace.
#pragma once

#include "replayer/live/replay.hpp"

namespace clmimic {

std::shared_ptr<const Origin> take_upload(Replay& replay, const Region& host, Range range);
// For one that no command has made.
void store_upload(Replay& replay, Allocation& allocation, const Region& region, std::shared_ptr<const Origin> upload);
// `offset` is a packed offset into the region.
void deliver(Replay& replay, const Blob& blob, const Region& host, Word offset);
// Puts the program's own uploaded bytes from an access where it has been given the recorded ones.
void restore_uploads(Replay& replay, const Access& access, const Region& host);

// Takes in what the program has changed, with no call, in the host memory that a command uses.
void notice_host_changes(Replay& replay, const Command& command);

}  // namespace clmimic
