// The ways in which a replay ends a process. Going on with no true answer would give stale output, or a hang.
//
// With --on-miss simulate, all but give_up throw a Miss instead. In a cassette they throw ReplayStopped.
#pragma once

#include "replayer/live/replay.hpp"

namespace clmimic {

// Ends with exit_failure.
[[noreturn]] void give_up(std::string_view message);
[[noreturn]] void give_up_on_unrecorded(std::string_view feature);
// The message of that Miss.
std::string unrecorded_miss(std::string_view feature);

// Ends with exit_finding. `details` are indented lines, starting with a line break.
[[noreturn]] void diverge(LiveCall& live, CallId id, const std::string& details);

// For a call or a command that the recording lacks: diverges, unless the recording itself is cut short there.
[[noreturn]] void miss_call(LiveCall& live);
[[noreturn]] void miss_command(LiveCall& live, const Command& command);

// The program expects the bytes of a read that the recorded one never saw finish.
[[noreturn]] void miss_unfinished_read(LiveCall& live);

// The recorded process never came back from this call.
[[noreturn]] void end_as_recorded(LiveCall& live);

// A driver's own thread can crash the process between two calls. This does so if that is how the recording ends,
// and the program has come that far.
void repeat_crash_between_calls(LiveCall& live);

}  // namespace clmimic
