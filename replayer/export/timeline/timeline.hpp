// A trace as a timeline of calls, commands and what waits for what.
#pragma once

#include <filesystem>

#include "traces/trace.hpp"

namespace clmimic::exporting {

// Returns why part of the trace could not be read, or nothing.
std::string write_timeline(const Trace& trace, const std::filesystem::path& path);

}  // namespace clmimic::exporting
