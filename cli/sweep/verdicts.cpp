#include "cli/sweep/verdicts.hpp"

#include <algorithm>
#include <csignal>

#include "cli/batch/text.hpp"

namespace clmimic {
namespace {

using Mistakes = std::vector<SweepLedger::Mistake>;

// A shell in between passes a signal on as a status too.
bool has_crashed(const Run& run) {
  constexpr std::array signals{SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGKILL};
  return std::ranges::count(signals, run.status - 128) != 0;
}

std::vector<std::string> texts_of(const Mistakes& mistakes, std::initializer_list<Check> checks,
                                  const Baseline& baseline) {
  constexpr std::size_t most_shown = 3;
  std::vector<std::string> texts;
  for (const SweepLedger::Mistake& mistake : mistakes) {
    if (std::ranges::count(checks, mistake.check) != 0) {
      const std::string place = baseline.place_of(mistake.site);
      const std::string_view preposition = mistake.check == Check::leaks ? ", from " : ", at ";
      // The title of that one would only repeat the case.
      texts.push_back((mistake.check == Check::failed_call ? mistake.detail : mistake.title) +
                      (place.empty() ? "" : fmt::format("{}{}", preposition, place)));
    }
  }
  if (texts.size() > most_shown + 1) {
    const std::size_t rest = texts.size() - most_shown;
    texts.resize(most_shown);
    texts.push_back(fmt::format("and {} more", rest));
  }
  return texts;
}

std::vector<std::string> with_last_words(std::vector<std::string> reasons, const Run& run) {
  std::string_view rest = run.err.text();
  rest = rest.substr(0, rest.find_last_not_of(" \r\n") + 1);
  if (!rest.empty()) {
    reasons.push_back("its last words: " + line_text(rest.substr(rest.rfind('\n') + 1)));
  }
  return reasons;
}

}  // namespace

CaseRun::CaseRun(const SweepCase& chosen, std::string_view other_rules) : SweepRun(false), subject(chosen) {
  settings.emplace_back(settings::fault_tally, tally.path());
  settings.emplace_back(settings::fail, other_rules.empty()
                                            ? subject.rule
                                            : fmt::format("{}{}{}", subject.rule, list_separator, other_rules));
}

Judgement judge(const CaseRun& run, const Baseline& baseline) {
  if (!run.tally.has_fired(run.subject.rule)) {
    return {Verdict::unreached, {"this run never made the call, and ended with " + run.status_text()}};
  }
  Mistakes mistakes = run.ledger.mistakes();
  std::erase_if(mistakes, [&](const SweepLedger::Mistake& mistake) { return baseline.has(mistake); });
  const auto found = [&](std::initializer_list<Check> checks) { return texts_of(mistakes, checks, baseline); };

  std::vector<std::string> uses = found({Check::failed_call});
  if (run.stop != Run::Stop::none) {
    uses.insert(uses.begin(), run.stop == Run::Stop::time_limit
                                  ? fmt::format("it had not ended after {:.3g} seconds", run.duration.count())
                                  : run.status_text());
    return {Verdict::hung, with_last_words(uses, run)};
  }
  if (std::vector deadlocks = found({Check::deadlock}); !deadlocks.empty()) {
    return {Verdict::hung, deadlocks};
  }
  if (has_crashed(run)) {
    uses.insert(uses.begin(), "status " + run.status_text());
    return {Verdict::crashed, with_last_words(uses, run)};
  }
  if (run.ledger.unfinished(true) != 0 && baseline.has_exited(true)) {
    uses.insert(uses.begin(), "a process that it started never reached exit(), as when a signal ends it");
    return {Verdict::crashed, with_last_words(uses, run)};
  }
  if (!uses.empty()) {
    return {Verdict::ignored, uses};
  }
  if (std::vector stale = found({Check::released, Check::bounds, Check::alignment}); !stale.empty()) {
    stale.emplace_back("a real driver may crash on that");
    return {Verdict::crashed, stale};
  }
  if (const std::optional difference =
          run.status == 0 ? baseline.output().difference_in(run.out.text()) : std::nullopt) {
    return {Verdict::ignored, {"status 0, but " + *difference}};
  }
  // A program can do nothing about a release that fails.
  const bool counts_leaks =
      spec_of(run.subject.call).kind != CallKind::release && baseline.has_exited(false) && baseline.has_exited(true);
  std::vector reasons = counts_leaks ? found({Check::leaks}) : std::vector<std::string>();
  const Verdict verdict = reasons.empty() ? Verdict::handled : Verdict::leaked;
  for (const SweepLedger::Mistake& mistake : mistakes) {
    if (mistake.check != Check::leaks) {
      reasons.push_back("on the way: " + mistake.title);
    }
  }
  return {verdict, reasons};
}

}  // namespace clmimic
