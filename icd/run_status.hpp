// Shared memory through which simulated processes tell the launcher how they fared, however they end.
#pragma once

#include <atomic>

#include "icd/launcher_memory.hpp"

namespace clmimic {

// A number for the file behind standard error, which is the same in every process that has that file.
std::uint64_t standard_error_file();

class RunStatus {
 public:
  // The flags are all false at first.
  struct Flags {
    std::atomic<bool> has_loaded_driver;
    std::atomic<bool> has_finding;
    std::atomic<bool> has_failure;
    // It is imitating a driver that hangs.
    std::atomic<bool> has_hung;
    // Whether a process with a finding or a failure still had the launcher's standard error, which is `error_file`.
    std::atomic<bool> has_shown_reason = false;
    std::atomic<std::uint64_t> error_file = 0;

    // The exit status that they call for, or zero.
    [[nodiscard]] int verdict() const;
  };

  // For the launcher.
  RunStatus();
  // For a simulated process. Throws a SystemFailure if the launcher is out of reach.
  explicit RunStatus(std::string path);

  // What other processes open, for as long as this one lives.
  [[nodiscard]] std::string path() const { return memory_.path(); }
  [[nodiscard]] Flags& flags() const { return *reinterpret_cast<Flags*>(memory_.data()); }

 private:
  LauncherMemory memory_;
};

}  // namespace clmimic
