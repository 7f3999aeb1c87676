// The platforms and devices in a trace.
#pragma once

#include "icd/driver_description.hpp"

namespace clmimic {

// Whether the path names a file that begins as a trace does.
bool is_trace(const std::string& path);

// As the first process that made a context saw them, or else the first that saw any. Throws a Failure if none did.
DriverDescription read_recorded_driver(const std::string& path);

}  // namespace clmimic
