// Decides which calls a sweep fails, and how.
#pragma once

#include <bitset>

#include "cli/batch/batch_options.hpp"
#include "cli/sweep/baseline.hpp"

namespace clmimic {

struct SweepCase {
  CallId call;
  // For --fail.
  std::string rule;
  std::string place;
  // No other case has it, and it is the same on any machine that has the same program.
  std::string name;
};

class CaseChoice {
 public:
  // Throws a Failure if one of them is wrong.
  CaseChoice(const std::vector<std::string>& call_patterns, std::vector<std::string> more_results, Shard shard);

  // In the order in which the program comes to them.
  [[nodiscard]] std::vector<SweepCase> cases_for(const std::vector<Baseline::Site>& sites) const;

 private:
  [[nodiscard]] std::vector<std::string> results_for(const CallSpec& call) const;

  std::bitset<256> calls_;
  std::vector<std::string> more_results_;
  Shard shard_;
};

}  // namespace clmimic
