// Records how watched memory changes around the commands that use it. The caller holds the recorder's lock.
#pragma once

#include "recorder/device_memory.hpp"

namespace clmimic {

// Just before commands can start: records what the program has changed, with the call `serial`.
void record_host_changes(Serial serial, const std::vector<WatchedUse>& uses);

// Between these the device may be writing, so a change can't be put down to the program.
void begin_writing(std::vector<WatchedUse>& uses);
void end_writing(WatchedUse& use);

// After a command has finished: records what it left.
void record_host_result(Serial serial, const WatchedUse& use);

}  // namespace clmimic
