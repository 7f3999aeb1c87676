// Prints a sweep's cases in their order, each as soon as those before it have ended.
#pragma once

#include "cli/batch/junit_file.hpp"
#include "cli/sweep/verdicts.hpp"
#include "icd/progress.hpp"

namespace clmimic {

class SweepResults {
 public:
  // Both must outlive it.
  SweepResults(const std::vector<SweepCase>& cases, JunitFile& junit);

  // `repetition` is the command that runs the case alone.
  void add(const CaseRun& run, const Judgement& judgement, const std::string& repetition);
  // Prints the rest, and the totals.
  void finish();

  [[nodiscard]] bool has_failure() const;

 private:
  const std::vector<SweepCase>& cases_;
  JunitFile& junit_;
  Progress progress_;
  std::size_t widest_rule_ = 0;
  // By case, until its turn.
  std::map<std::size_t, std::string> waiting_;
  std::size_t printed_ = 0;
  std::array<std::size_t, verdict_names.size()> totals_{};
};

}  // namespace clmimic
