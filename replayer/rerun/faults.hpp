// Recognising a device's fault in a recording.
#pragma once

#include "traces/call_reader.hpp"

namespace clmimic::rerun {

// Drivers report a kernel's fault at some later call, each with codes of its own.
bool tells_of_fault(CallId call, cl_int status);

// Between a fault and its report, reads may succeed and give garbage. This is the first call whose results may be
// spoilt so: the one after the last to show that the device was well. Nothing if the process has no fault. It reads all
// calls.
std::optional<Serial> first_spoilt_call(const Trace& trace, std::uint32_t process);

}  // namespace clmimic::rerun
