// A survey kept in the trace itself, so that `show` need not read the calls.
//
// It only repeats what the calls say. One that is missing or malformed is made again from them, and a forged one can
// make `show` print what is untrue, or `trim` keep other calls, but do nothing else.
#pragma once

#include "traces/locked_trace.hpp"
#include "traces/survey.hpp"

namespace clmimic {

std::string encode_names(const ObjectNames& names);
// As they were at the section's start. Throws a Failure if they are damaged.
ObjectNames names_at(const Trace& trace, const Section& section);

void store_survey(LockedTrace& trace, Survey survey);
// The stored one, or else a new one.
Survey survey_of(const Trace& trace);

}  // namespace clmimic
