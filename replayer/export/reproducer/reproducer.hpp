// One recorded process as a C program that needs nothing but OpenCL.
#pragma once

#include <filesystem>

#include "replayer/values/tolerance.hpp"
#include "traces/trace.hpp"

namespace clmimic::exporting {

struct Reproducer {
  // Why it ends before the recording does, or nothing.
  std::string unread;
  std::uint64_t lines = 0;
};

// The first that has a failure, or else the one with the most commands.
std::uint32_t most_telling_process(const Trace& trace);

// Throws a Failure if not even one call can be exported.
Reproducer write_reproducer(const Trace& trace, std::uint32_t process, const values::Tolerance& tolerance,
                            const std::filesystem::path& folder);

// The kernel sources that an earlier export left in a folder.
std::vector<std::filesystem::path> earlier_sources(const std::filesystem::path& folder);

}  // namespace clmimic::exporting
