// A trace's last frame may be a copy of the headers of all the others. Opening then takes one read, and no seeking.
#pragma once

#include <vector>

#include "traces/locked_trace.hpp"

namespace clmimic {

// The headers of the frames from the first on, without its own. Empty unless the trace ends in a sound directory.
std::vector<FrameHeader> read_frame_directory(const File& file, std::uint64_t end);

// Does nothing if the frames are few, or too many for one frame to list.
void append_frame_directory(LockedTrace& trace);

}  // namespace clmimic
