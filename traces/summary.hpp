// What a trace holds, in a few figures.
#pragma once

#include "traces/first_failure.hpp"

namespace clmimic {

struct Summary {
  // Of failures and of unfinished calls.
  static constexpr std::size_t max_listed = 1000;

  struct Failed {
    std::uint64_t times = 0;
    // The first one, as `show` numbers it.
    std::uint32_t process = 0;
    Serial serial = 0;
  };
  using Failures = std::map<std::pair<CallId, cl_int>, Failed>;

  struct Unfinished {
    CallId call{};
    std::uint32_t process = 0;
    Serial serial = 0;
  };

  std::uint64_t calls = 0;
  std::uint64_t commands = 0;
  std::uint64_t failed_calls = 0;
  std::uint64_t threads = 0;
  // By how they were made: "source", "binary" and so on.
  std::map<std::string, std::uint64_t> programs;
  // Every kernel that was made, launched or not.
  LaunchTotals launches_by_kernel;
  // By call and error: those that were refused, and those whose command or build failed later.
  Failures failures;
  Failures late_failures;
  std::vector<Unfinished> unfinished;
  std::optional<FirstFailure> first_failure;
  // What the driver told contexts' callbacks.
  std::uint64_t messages = 0;
  std::uint64_t bytes_uploaded = 0;
  std::uint64_t bytes_downloaded = 0;
  // Of those two, the bytes whose contents the trace does not have.
  std::uint64_t bytes_dropped = 0;
  // Kernels' arguments other than objects, and fills' patterns.
  std::uint64_t values = 0;
  std::uint64_t value_bytes = 0;
  // During which at least one call of a process was inside the driver.
  std::uint64_t driver_nanoseconds = 0;

  // Takes in the summary of the next process.
  void add(Summary later);
};

// Makes the summary of one process.
class ProcessTally {
 public:
  explicit ProcessTally(std::uint32_t process) : process_(process) {}

  // It is shown the program's own calls, each just after `names`.
  void add(const Trace& trace, const RecordedCall& recorded, const ObjectNames& names);
  [[nodiscard]] Summary result(const ObjectNames& names, ProcessEnd end) const;

 private:
  void add_time(const RecordedCall& recorded);
  void add_bytes(const RecordedCall& recorded);
  void add_value(const Call& call, const ObjectNames& names);
  void add_success(const RecordedCall& recorded, const ObjectNames& names);

  std::uint32_t process_;
  Summary summary_;
  FailureFinder finder_;
  std::uint64_t busy_until_ = 0;
  std::vector<bool> threads_;
};

// Whether the data is that of a buffer, an image or SVM, and which way it went.
inline bool goes_to_device(const Data& data) {
  return data.purpose == Purpose::upload || data.purpose == Purpose::host_change;
}
inline bool comes_from_device(const Data& data) {
  return data.purpose == Purpose::download || data.purpose == Purpose::host_result;
}

// "exited with status 0", "was killed by signal 11 (Segmentation fault)".
std::string ending_text(const Ending& ending);

}  // namespace clmimic
