// Tells the user what went wrong, and makes the run end with the status for it. Any thread may call these.
#pragma once

#include <string_view>

#include "icd/checks.hpp"
#include "sim/runtime/core/result.hpp"

namespace clmimic {
class Journal;
struct Finding;
}  // namespace clmimic

namespace clmimic::sim {

// Tells the launcher, if there is one, that the driver is in use.
void announce_to_launcher();

// Null unless the launcher compares this run with others.
const Journal* launchers_journal();

// Once, before any finding. Throws a Failure if the suppressions or the report file are unusable.
void open_findings(std::string_view profile);

// A mistake in the program: status 86, unless it is a note. Repeats are only counted. False if the check is off or the
// finding is suppressed. It takes no lock of the runtime's.
bool report_finding(const Finding& finding);

// Spares a check the words for a repeat. True if a finding like this one, apart from its details, has been reported,
// and then this one has been counted.
bool folds_as_repeat(const Finding& outline);

// For a finding after which the program can't go on. Its exit handlers do not run.
[[noreturn]] void end_with_findings();

// What the user should know, whatever the checks. Only the first message for each `place` is printed.
void report_once(std::string_view place, std::string_view message);

// The simulator could not do its job: status 125, unless there is a finding too. Each message is printed once.
void report_failure(std::string_view message);

// For a handler of std::exception. Running out of memory is only an error, and anything else is a failure too.
Status status_of_current_exception();

}  // namespace clmimic::sim
