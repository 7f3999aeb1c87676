#include "sim/runtime/core/findings.hpp"

#include <unistd.h>

#include <cstdlib>
#include <set>

#include "icd/findings/finding.hpp"
#include "icd/journal.hpp"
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
const Journal* journal = nullptr;
// Changed under the StateLock.
std::atomic<Reports*> reports = nullptr;

Reports* own_reports() { return reports != nullptr && reports.load()->process == getpid() ? reports.load() : nullptr; }

// glibc lets a handler call exit again: it runs the remaining handlers, flushes the streams, and uses the new status.
void change_exit_status(int status, void* /*unused*/) {
  const Reports* own = own_reports();
  if (own != nullptr && own->flags.verdict() != 0 && status != own->flags.verdict()) {
    std::exit(own->flags.verdict());
  }
}

// Under the StateLock.
Reports& ensure_own_reports() {
  if (own_reports() == nullptr) {
    reports = new Reports;
  }
  return *reports;
}

void raise_flag(Flag flag) {
  if (launcher != nullptr) {
    launcher->flags().*flag = true;
  }
  StateLock lock;
  const bool changes_verdict = !(ensure_own_reports().flags.*flag).exchange(true);
  lock.unlock();
  if (changes_verdict) {
    // Only now, so that it runs even if the program is already exiting.
    on_exit(change_exit_status, nullptr);
  }
}

bool is_new(std::string_view place) {
  const StateLock lock;
  return ensure_own_reports().places.emplace(place).second;
}

// Null if the launcher has ended, or this process is in a container. Its own exit status still tells of findings.
template <typename Shared>
const Shared* reach_launcher(const Setting& path) {
  try {
    return path.value().empty() ? nullptr : new Shared(std::string(path.value()));
  } catch (const SystemFailure&) {
    return nullptr;
  }
}

}  // namespace

void announce_to_launcher() {
  launcher = reach_launcher<RunStatus>(settings::run_status);
  journal = reach_launcher<Journal>(settings::journal);
  if (launcher != nullptr) {
    launcher->flags().has_loaded_driver = true;
  }
}

const Journal* launchers_journal() { return journal; }

void report_finding(Check check, std::string_view place, std::string_view message) {
  if (!is_enabled(check)) {
    return;
  }
  raise_flag(&RunStatus::Flags::has_finding);
  if (is_new(place)) {
    if (journal != nullptr) {
      journal->add({.kind = Journal::Entry::Kind::finding, .text = std::string(place)});
    }
    report(message);
  }
}

void report_finding(const Finding& finding) {
  std::string place = finding.title;
  if (!finding.kernel.empty()) {
    place += fmt::format(" in kernel '{}'", finding.kernel);
  }
  if (const SourceLine& source = finding.source; source.line != 0) {
    place += fmt::format(" ({}:{}:{})", source.file, source.line, source.column);
    place += source.text.empty() ? "" : fmt::format("\n  {} | {}", source.line, source.text);
  }
  report_finding(finding.check, place, fmt::format("{}\n  {}", place, fmt::join(finding.details, "\n  ")));
}

void report_note(Check check, std::string_view place, std::string_view message) {
  if (is_enabled(check)) {
    report_once(place, message);
  }
}

void report_once(std::string_view place, std::string_view message) {
  if (is_new(place)) {
    report(message);
  }
}

void report_failure(std::string_view message) {
  raise_flag(&RunStatus::Flags::has_failure);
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
