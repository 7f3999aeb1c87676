#include "sim/runtime/core/findings.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "icd/findings/finding_log.hpp"
#include "icd/journal.hpp"
#include "icd/report.hpp"
#include "icd/run_status.hpp"
#include "icd/settings.hpp"
#include "sim/checks/host/vendor_reactions.hpp"
#include "sim/runtime/core/hang.hpp"
#include "sim/runtime/core/state_lock.hpp"
#include "sim/runtime/takeover/impositions.hpp"

namespace clmimic::sim {
namespace {

// Without one, the process's own exit status still tells of findings.
const RunStatus* launcher = nullptr;
const Journal* journal = nullptr;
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

void raise_flag(std::atomic<bool> RunStatus::Flags::* launchers_flag, std::atomic<pid_t>& process) {
  if (launcher != nullptr) {
    launcher->flags().*launchers_flag = true;
  }
  if (const pid_t self = getpid(); process.exchange(self) != self) {
    // Only now, so that they run even if the program is already exiting.
    on_exit(change_exit_status, nullptr);
    std::ignore = std::at_quick_exit(change_quick_exit_status);
  }
}

void fail_for_finding(std::string_view place) {
  raise_flag(&RunStatus::Flags::has_finding, process_with_finding);
  if (journal != nullptr) {
    journal->add({.kind = Journal::Entry::Kind::finding, .text = std::string(place)});
  }
}

void fail_for_report_file(std::string_view message) {
  raise_flag(&RunStatus::Flags::has_failure, process_with_failure);
  report(message);
}

bool is_new(std::string_view place) {
  static auto& places = *new std::set<std::pair<pid_t, std::string>>;
  const StateLock lock;
  return places.emplace(getpid(), place).second;
}

// The calls that catch up with a replay are not the program's, but the kernels are.
bool is_beside_the_point(const Finding& finding) {
  constexpr std::array in_kernels{Check::bounds,   Check::alignment, Check::access,        Check::aliasing,
                                  Check::barriers, Check::races,     Check::uninitialised, Check::division};
  return is_catching_up() && (finding.kernel.empty() || std::ranges::count(in_kernels, finding.check) == 0);
}

}  // namespace

void announce_to_launcher() {
  launcher = reach_launcher<RunStatus>(settings::run_status.value());
  journal = reach_launcher<Journal>(settings::journal.value());
  if (launcher != nullptr) {
    launcher->flags().has_loaded_driver = true;
  }
}

void announce_hang() {
  if (launcher != nullptr) {
    launcher->flags().has_hung = true;
  }
}

const Journal* launchers_journal() { return journal; }

void open_findings(std::string_view profile) {
  open_finding_log({printable(profile), fail_for_finding, vendor_reactions, fail_for_report_file});
}

bool report_finding(const Finding& finding) { return !is_beside_the_point(finding) && log_finding(finding); }

bool folds_as_repeat(const Finding& outline) { return log_if_repeat(outline); }

void end_with_findings() { end_process_with_findings(); }

void report_once(std::string_view place, std::string_view message) {
  if (is_new(place)) {
    report(message);
  }
}

void report_failure(std::string_view message) {
  raise_flag(&RunStatus::Flags::has_failure, process_with_failure);
  report_once(message, message);
}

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
