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

// A mistake in the program: status 86. Repeats are not printed. It does nothing if the check is off. Hold no lock.
void report_finding(const Finding& finding);

// A mistake in the program: status 86. `place` names the kind of mistake and where it is, and only the first finding
// at each place is printed. It does nothing if the check is off.
void report_finding(Check check, std::string_view place, std::string_view message);

// The same for what the user should know although it may be no mistake. The status stays the program's own.
void report_note(Check check, std::string_view place, std::string_view message);

// The same, whatever the checks.
void report_once(std::string_view place, std::string_view message);

// The simulator could not do its job: status 125, unless there is a finding too. Each message is printed once.
void report_failure(std::string_view message);

// For a handler of std::exception. Running out of memory is only an error, and anything else is a failure too.
Status status_of_current_exception();

}  // namespace clmimic::sim
