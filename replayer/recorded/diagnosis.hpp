// Says how a live call differs from the nearest recorded one. This reads the recording again, and is only for the end.
#pragma once

#include "replayer/recorded/expectations.hpp"

namespace clmimic {

// Each gives indented lines, starting with a line break.
std::string explain_call(Knowledge& knowledge, const Expectations& expectations, CallId id, const Fields& live);
std::string explain_command(Knowledge& knowledge, const Expectations& expectations, CallId id, const Fields& live);

// The line that `show` prints for a call, or for the first command from there on.
std::string show_call(const Trace& trace, std::uint32_t process, Serial serial);
std::string show_first_command(const Trace& trace, std::uint32_t process, Serial from);

// "byte 17 is 0x2a here, 0x2b in the recording"
std::string describe_byte(ContentStore& contents, const Piece& live, const Piece& recorded, Word position);

}  // namespace clmimic
