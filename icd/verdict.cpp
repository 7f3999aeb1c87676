#include "icd/verdict.hpp"

#include <unistd.h>

#include <cstdlib>

#include "icd/report.hpp"
#include "icd/settings.hpp"

namespace clmimic {
namespace {

// Without one, the process's own exit status still tells of findings.
const RunStatus* launcher = nullptr;
// The process that has had one. A forked child starts afresh.
std::atomic<pid_t> process_with_finding = 0;
std::atomic<pid_t> process_with_failure = 0;

int own_verdict() {
  const pid_t self = getpid();
  return RunStatus::Flags{true, process_with_finding == self, process_with_failure == self, false}.verdict();
}

// glibc lets a handler call exit again: it runs the remaining handlers, flushes the streams, and uses the new status.
void change_exit_status(int status, void* /*unused*/) {
  if (own_verdict() != 0 && status != own_verdict()) {
    std::exit(own_verdict());
  }
}

void change_quick_exit_status() {
  if (own_verdict() != 0) {
    std::quick_exit(own_verdict());
  }
}

}  // namespace

RunStatus::Flags* join_launchers_run() {
  launcher = reach_launcher<RunStatus>(settings::run_status.value());
  if (launcher == nullptr) {
    return nullptr;
  }
  launcher->flags().has_loaded_driver = true;
  return &launcher->flags();
}

void fail_run(int status) {
  const bool is_finding = status == exit_finding;
  if (launcher != nullptr) {
    (is_finding ? launcher->flags().has_finding : launcher->flags().has_failure) = true;
    if (launcher->flags().error_file == standard_error_file()) {
      launcher->flags().has_shown_reason = true;
    }
  }
  if (const pid_t self = getpid(); (is_finding ? process_with_finding : process_with_failure).exchange(self) != self) {
    // Only now, so that they run even if the program is already exiting.
    on_exit(change_exit_status, nullptr);
    std::ignore = std::at_quick_exit(change_quick_exit_status);
  }
}

}  // namespace clmimic
