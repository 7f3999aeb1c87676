// What a trace holds, in a few figures.
#pragma once

#include <map>

#include "traces/trace.hpp"

namespace clmimic {

struct Summary {
  struct Failed {
    std::uint64_t times = 0;
    // The first one, as `show` numbers it.
    std::uint32_t process = 0;
    std::uint64_t serial = 0;
  };

  std::uint64_t calls = 0;
  std::uint64_t commands = 0;
  std::uint64_t launches = 0;
  std::uint64_t failed_calls = 0;
  std::uint64_t threads = 0;
  // By how they were made: "source", "binary" and so on.
  std::map<std::string, std::uint64_t> programs;
  std::map<std::string, std::uint64_t> launches_by_kernel;
  // By the call's name and the error's.
  std::map<std::pair<std::string, std::string>, Failed> failures;
  std::vector<std::string> unfinished;
  std::uint64_t bytes_uploaded = 0;
  std::uint64_t bytes_downloaded = 0;
  // During which at least one call of a process was inside the driver.
  std::uint64_t driver_nanoseconds = 0;
};

// Reads every call.
Summary summarise(const Trace& trace);

// "exited with status 0", "was killed by signal 11 (Segmentation fault)".
std::string ending_text(const Ending& ending);

}  // namespace clmimic
