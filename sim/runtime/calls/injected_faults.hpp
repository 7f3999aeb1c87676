// The simulator's part in fault rules. icd/faults has the rest.
#pragma once

namespace clmimic::sim {

struct Conduct;

// Before the scheduler is opened. Throws a Failure if a rule is wrong.
void open_faults(const Conduct& conduct);

}  // namespace clmimic::sim
