// What commands other than launches do to the knowledge of which bytes are set, and the host's reads of spoilt ones.
// All but the first are for a command that is running. With the check off, no memory has a shadow and they do nothing.
#pragma once

#include "sim/runtime/api/locations.hpp"

namespace clmimic::sim {

// What is known at the enqueue of a command that may give bytes to the host.
struct HostRead {
  CallStack enqueued_at = CallStack::unknown;
  // Whether the program can be taken to care what the bytes are, even if nothing was ever written there.
  bool expects_contents = false;
};

HostRead host_read_of(const Queue& queue, const Location& source);

void follow_copy(const Location& from, const Location& to, const HostRead& read);
void follow_write(const Location& written);
void follow_map(const Location& mapped, cl_map_flags flags, const HostRead& read);

}  // namespace clmimic::sim
