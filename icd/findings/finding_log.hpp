// What becomes of a finding: it is suppressed, or folded into an earlier one, or printed and written to the report
// file.
//
// Any thread may call these. They hold one lock of their own, and take no other. A forked child starts afresh.
#pragma once

#include "icd/findings/finding.hpp"
#include "icd/onlooker.hpp"

namespace clmimic {

// The driver's part. Its functions run under the log's lock, once for each finding that is no repeat.
struct FindingDriver {
  // The profile's name, for report files.
  std::string profile;
  // Makes the run fail. It is not told of notes.
  void (*on_finding)(std::string_view place);
  // May be null.
  std::string (*vendor_reactions)(const Finding& finding);
  // The report file could not be written.
  void (*on_failure)(std::string_view message);
  // What else it takes to repeat a finding, if anything. May be null.
  std::string (*circumstances)() = nullptr;
};

// Once, before the others. Throws a Failure if the suppressions or the report file are unusable.
void open_finding_log(FindingDriver driver);

void listen_to_findings(FindingListener listener);

// For a process with many tests. What the taker accepts is not printed, and does not fail the run: see TestHost.
using FindingTaker = bool (*)(int status, std::string_view text);
void offer_findings_to(FindingTaker taker);
// These two are for between tests. After the second, no finding is a repeat of an earlier one.
void name_profile_of_findings(std::string profile);
void forget_findings();

// False if the check is off, or the finding is suppressed.
bool log_finding(const Finding& finding);

// Counts a finding that has been logged before with all the same call stacks, and says whether it did. Its details are
// not looked at.
bool log_if_repeat(const Finding& outline);

// Ends the process with the status for a finding. Its exit handlers do not run, since they may wait for the driver.
[[noreturn]] void end_process_with_findings();

}  // namespace clmimic
