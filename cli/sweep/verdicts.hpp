// Judges what a program made of a call that failed.
#pragma once

#include "cli/sweep/cases.hpp"
#include "icd/faults/fault_tally.hpp"

namespace clmimic {

struct CaseRun : SweepRun {
  // `other_rules` are the user's own, for every run.
  CaseRun(const SweepCase& chosen, std::string_view other_rules);

  const SweepCase& subject;
  FaultTally tally;
};

// `unreached` is for a run that never came to the call.
enum class Verdict : std::uint8_t { handled, leaked, ignored, crashed, hung, unreached };
constexpr std::array<std::string_view, 6> verdict_names{"handled", "leaked", "ignored", "crashed", "hung", "unreached"};

constexpr bool is_failure(Verdict verdict) { return verdict >= Verdict::ignored && verdict <= Verdict::hung; }

struct Judgement {
  Verdict verdict;
  // A line each. There are none for a failure that was handled with no finding.
  std::vector<std::string> reasons = {};
};

Judgement judge(const CaseRun& run, const Baseline& baseline);

}  // namespace clmimic
