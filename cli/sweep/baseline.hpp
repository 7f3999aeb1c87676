// The runs of a sweep in which nothing fails, from which it learns the call sites and what is usual.
#pragma once

#include <deque>

#include "cli/batch/batch.hpp"
#include "cli/sweep/usual_output.hpp"
#include "icd/faults/sweep_ledger.hpp"

namespace clmimic {

struct SweepRun : Run {
  explicit SweepRun(bool lists_sites) : ledger(lists_sites) { settings = {{settings::sweep_ledger, ledger.path()}}; }

  SweepLedger ledger;
};

class Baseline {
 public:
  struct Site : SweepLedger::Site {
    // Whether the program makes as many calls there in every run.
    bool has_steady_count;
  };

  // Throws a Failure if the program fails. After an interrupt it has no sites.
  Baseline(Batch& batch, Seconds time_limit);

  // Their numbers are zero unless they are the same in every run.
  [[nodiscard]] const std::vector<Site>& sites() const { return sites_; }
  [[nodiscard]] const UsualOutput& output() const { return *output_; }
  // Whether those processes called `exit`. Only then are leaks known, and only then does its absence mean anything.
  [[nodiscard]] bool has_exited(bool are_children) const { return runs_.back().ledger.unfinished(are_children) == 0; }
  [[nodiscard]] Seconds longest_duration() const;
  [[nodiscard]] bool has(const SweepLedger::Mistake& mistake) const;
  [[nodiscard]] std::string place_of(std::uint32_t site) const;

  // Tells the user what the sweep can't judge. True if the program has findings even so.
  [[nodiscard]] bool report_shortcomings() const;

 private:
  void learn_sites();

  // The last two count.
  std::deque<SweepRun> runs_;
  std::vector<Site> sites_;
  std::vector<SweepLedger::Mistake> mistakes_;
  std::optional<UsualOutput> output_;
};

}  // namespace clmimic
