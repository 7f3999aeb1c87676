// The summary and the listing, as text and as JSON.
#pragma once

#include "replayer/inspect/filter.hpp"
#include "replayer/inspect/output.hpp"

namespace clmimic::inspect {

void print_summary(Output& out, const Trace& trace, const Survey& survey);
// Returns how many calls passed the filter.
std::uint64_t print_calls(Output& out, const Trace& trace, const Survey& survey, const Filter& filter);

// One document. With no filter it is the summary alone. It is complete even if this throws because of damage.
void print_json(Output& out, const Trace& trace, const Survey& survey, const Filter* filter);

// Nearly every program has a query refused, so that is no lead if the program then succeeded.
bool leads_with_failure(const Trace& trace, const Summary& summary);

// The log of a build that failed, or else nothing.
std::string failed_build_log(const Trace& trace, std::uint32_t process, const RecordedCall& recorded);

// Why the trace or the survey holds less than the program did. Empty if it is whole.
inline std::string shortfall_of(const Trace& trace, const Survey& survey) {
  return trace.shortfall().empty() ? survey.damage : trace.shortfall();
}

}  // namespace clmimic::inspect
