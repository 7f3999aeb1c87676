#include "sim/runtime/core/findings.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "icd/between_tests.hpp"
#include "icd/findings/finding_log.hpp"
#include "icd/journal.hpp"
#include "icd/report.hpp"
#include "icd/settings.hpp"
#include "icd/verdict.hpp"
#include "sim/checks/host/vendor_reactions.hpp"
#include "sim/runtime/core/hang.hpp"
#include "sim/runtime/core/seed.hpp"
#include "sim/runtime/core/state_lock.hpp"
#include "sim/runtime/takeover/impositions.hpp"
#include "sim/runtime/testing/test_control.hpp"

namespace clmimic::sim {
namespace {

RunStatus::Flags* launcher = nullptr;
const Journal* journal = nullptr;

// Under the StateLock.
auto& reported_places = *new std::set<std::pair<pid_t, std::string>>;
const AtEndOfTest forget_reported_places([] {
  const StateLock lock;
  reported_places.clear();
});

void fail_for_finding(std::string_view place) {
  fail_run(exit_finding);
  if (journal != nullptr) {
    journal->add({.kind = Journal::Entry::Kind::finding, .text = std::string(place)});
  }
}

void fail_for_report_file(std::string_view message) {
  fail_run(exit_failure);
  report(message);
}

std::string name_seed() {
  const std::optional seed = current_seed();
  return seed ? fmt::format("found with {} {}", settings::seed.option, *seed) : "";
}

bool is_new(std::string_view place) {
  const StateLock lock;
  return reported_places.emplace(getpid(), place).second;
}

// The calls that catch up with a replay are not the program's, but the kernels are.
bool is_beside_the_point(const Finding& finding) {
  constexpr std::array in_kernels{Check::bounds,   Check::alignment, Check::access,        Check::aliasing,
                                  Check::barriers, Check::races,     Check::uninitialised, Check::division};
  return is_catching_up() && (finding.kernel.empty() || std::ranges::count(in_kernels, finding.check) == 0);
}

}  // namespace

void announce_to_launcher() {
  launcher = join_launchers_run();
  journal = reach_launcher<Journal>(settings::journal.value());
}

void announce_hang() {
  if (launcher != nullptr) {
    launcher->has_hung = true;
  }
}

const Journal* launchers_journal() { return journal; }

void open_findings(std::string_view profile) {
  open_finding_log({printable(profile), fail_for_finding, vendor_reactions, fail_for_report_file, name_seed});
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
  if (is_new(message) && (test_host() == nullptr || !test_host()->takes_problem(exit_failure, message))) {
    fail_run(exit_failure);
    report(message);
  }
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
