#include "cli/sweep/results.hpp"

#include <algorithm>
#include <numeric>

#include "cli/batch/text.hpp"

namespace clmimic {

SweepResults::SweepResults(const std::vector<SweepCase>& cases, JunitFile& junit)
    : cases_(cases), junit_(junit), progress_("sweeping " + counted(cases.size(), "case"), cases.size()) {
  for (const SweepCase& each : cases) {
    widest_rule_ = std::max(widest_rule_, each.rule.size());
  }
}

void SweepResults::add(const CaseRun& run, const Judgement& judgement, const std::string& repetition) {
  const std::size_t index = &run.subject - cases_.data();
  const std::string_view verdict = verdict_names[static_cast<std::size_t>(judgement.verdict)];
  ++totals_[static_cast<std::size_t>(judgement.verdict)];

  std::vector<std::string> details = judgement.reasons;
  details.push_back("repeat: " + repetition);
  std::string& text = waiting_[index] =
      fmt::format("{:9} {:{}}  {}\n", verdict, run.subject.rule, widest_rule_, run.subject.place);
  if (!judgement.reasons.empty()) {
    text += fmt::format("    {}\n", fmt::join(details, "\n    "));
  }

  JunitCase test{.group = "",
                 .name = run.subject.name,
                 .kind = std::string(verdict),
                 .message = fmt::format("{}: {}", verdict, details.front()),
                 .details = fmt::format("{}\n{}\n", verdict, fmt::join(details, "\n")),
                 .seconds = run.duration.count()};
  if (is_failure(judgement.verdict) && junit_.is_wanted()) {
    test.verdict = JunitCase::Verdict::failed;
    test.details += printable_streams(run);
  } else if (judgement.verdict == Verdict::unreached) {
    test.verdict = JunitCase::Verdict::skipped;
  }
  junit_.add(index, std::move(test));

  for (; waiting_.contains(printed_); ++printed_) {
    progress_.clear();
    print(waiting_.extract(printed_).mapped());
  }
  progress_.advance();
}

void SweepResults::finish() {
  progress_.clear();
  for (const auto& [index, text] : waiting_) {
    print(text);
  }
  std::vector<std::string> parts;
  for (std::size_t verdict = 0; verdict < totals_.size(); ++verdict) {
    if (totals_[verdict] != 0 || static_cast<Verdict>(verdict) != Verdict::unreached) {
      parts.push_back(fmt::format("{} {}", fmt::group_digits(totals_[verdict]), verdict_names[verdict]));
    }
  }
  if (const std::size_t left = cases_.size() - std::reduce(totals_.begin(), totals_.end()); left != 0) {
    parts.push_back(fmt::format("{} not run", fmt::group_digits(left)));
  }
  print(fmt::format("{}: {}\n", counted(cases_.size(), "case"), fmt::join(parts, ", ")));
  junit_.write();
}

bool SweepResults::has_failure() const {
  for (std::size_t verdict = 0; verdict < totals_.size(); ++verdict) {
    if (totals_[verdict] != 0 && is_failure(static_cast<Verdict>(verdict))) {
      return true;
    }
  }
  return false;
}

}  // namespace clmimic
