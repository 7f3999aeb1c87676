// What a trimmed trace is to show.
#pragma once

#include <set>

#include "traces/noted_finding.hpp"
#include "traces/survey.hpp"

namespace clmimic::trim {

struct Goal {
  std::uint32_t process = 0;
  std::set<Serial> calls;
  // Every launch among these calls, where there are too many to list.
  Range launches;
  // Every call among these that the program made, apart from queries that succeeded.
  Range stretch;
  std::optional<NotedFinding> finding;
  // The launch whose results are wanted, as the host first read them.
  std::optional<Serial> watched_launch;
  // A call that failed, perhaps for lack of the memory that the program held.
  std::optional<Serial> failed_allocation;
  bool has_failure = false;
  // The failure may be due to a launch that was not asked for.
  bool has_other_suspects = false;
  // As in "the first failure, clFinish at #412".
  std::string description;
};

Goal finding_goal(const Trace& trace, const NotedFinding& finding);

// Each throws a Failure that says what else to ask for, if the trace has no such thing.
Goal first_failure_goal(const Trace& trace, const Survey& survey);
// For a call's number, for "KERNEL@N", or for "KERNEL": its launch that may have caused the first failure, or else its
// first.
Goal launch_goal(const Trace& trace, const Survey& survey, const std::string& choice);

// The queries, in any process, that first gave the program these binaries.
std::vector<Goal> binary_goals(const Trace& trace, std::set<Digest> binaries);

}  // namespace clmimic::trim
