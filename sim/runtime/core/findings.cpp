#include "sim/runtime/core/findings.hpp"

#include <unistd.h>

#include <cstdlib>
#include <set>

#include "icd/report.hpp"
#include "icd/run_status.hpp"
#include "icd/settings.hpp"
#include "sim/runtime/core/state_lock.hpp"

namespace clmimic::sim {
namespace {

using Flag = std::atomic<bool> RunStatus::Flags::*;

// What one process has reported. A forked child starts afresh.
struct Reports {
  pid_t process = getpid();
  RunStatus::Flags flags{};
  std::set<std::string, std::less<>> places;
};

const RunStatus* launcher = nullptr;
// Changed under the StateLock.
std::atomic<Reports*> reports = nullptr;

Reports* own_reports() { return reports != nullptr && reports.load()->process == getpid() ? reports.load() : nullptr; }

// glibc lets a handler call exit again: it runs the remaining handlers, flushes the streams, and uses the new status.
void change_exit_status(int status, void* /*unused*/) {
  if (const Reports* own = own_reports(); own != nullptr && status != own->flags.verdict()) {
    std::exit(own->flags.verdict());
  }
}

void raise_and_report(Flag flag, std::string_view place, std::string_view message) {
  if (launcher != nullptr) {
    launcher->flags().*flag = true;
  }
  StateLock lock;
  if (own_reports() == nullptr) {
    reports = new Reports;
  }
  Reports& own = *reports;
  const bool changes_verdict = !(own.flags.*flag).exchange(true);
  const bool is_new = own.places.emplace(place).second;
  lock.unlock();
  if (changes_verdict) {
    // Only now, so that it runs even if the program is already exiting.
    on_exit(change_exit_status, nullptr);
  }
  if (is_new) {
    report(message);
  }
}

}  // namespace

void announce_to_launcher() {
  const std::string_view path = settings::run_status.value();
  try {
    launcher = path.empty() ? nullptr : new RunStatus(std::string(path));
  } catch (const SystemFailure&) {
    // It has ended, or this process is in a container. The process's own exit status still tells of findings.
    launcher = nullptr;
  }
  if (launcher != nullptr) {
    launcher->flags().has_loaded_driver = true;
  }
}

void report_finding(std::string_view place, std::string_view message) {
  raise_and_report(&RunStatus::Flags::has_finding, place, message);
}

void report_failure(std::string_view message) { raise_and_report(&RunStatus::Flags::has_failure, message, message); }

Status status_of_current_exception() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return Status(CL_OUT_OF_HOST_MEMORY);
  } catch (const std::length_error&) {
    return Status(CL_OUT_OF_HOST_MEMORY);
  } catch (const std::exception& failure) {
    report_failure(failure.what());
    return Status(CL_OUT_OF_RESOURCES);
  }
}

}  // namespace clmimic::sim
