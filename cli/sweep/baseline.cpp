#include "cli/sweep/baseline.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "cli/batch/text.hpp"

namespace clmimic {
namespace {

using SiteKey = std::pair<CallId, std::uint32_t>;

std::map<SiteKey, SweepLedger::Site> sites_of(const SweepRun& run) {
  std::map<SiteKey, SweepLedger::Site> sites;
  for (SweepLedger::Site& site : run.ledger.sites()) {
    sites.emplace(SiteKey(site.call, site.site), std::move(site));
  }
  return sites;
}

std::size_t count_missing(const SweepRun& earlier, const SweepRun& later) {
  const std::map known = sites_of(later);
  return std::ranges::count_if(sites_of(earlier), [&](const auto& site) { return !known.contains(site.first); });
}

// A first run may fill a cache that the others find.
bool are_alike(const SweepRun& first, const SweepRun& second) {
  return count_missing(first, second) + count_missing(second, first) == 0 &&
         UsualOutput(first.out.text(), second.out.text(), false).is_known();
}

}  // namespace

Baseline::Baseline(Batch& batch, Seconds time_limit) {
  while (runs_.size() < 2 || (runs_.size() == 2 && !are_alike(runs_[0], runs_[1]))) {
    SweepRun& run = runs_.emplace_back(true);
    batch.carry_out(run, time_limit);
    if (batch.interrupt() != 0) {
      return;
    }
    if (!run.has_passed()) {
      std::string streams = printable_streams(run);
      streams.insert(0, streams.empty() ? "" : "\n");
      throw Failure(fmt::format("a sweep needs a program that passes when nothing fails, but {} run {}{}{}",
                                runs_.size() == 1 ? "its first" : "a later",
                                run.stop == Run::Stop::none ? "ended with status " : "was stopped: ", run.status_text(),
                                streams.substr(0, streams.size() - 1)));
    }
    std::ranges::copy(run.ledger.mistakes(), std::back_inserter(mistakes_));
  }
  output_.emplace(runs_.back().out.text(), runs_[runs_.size() - 2].out.text(),
                  runs_.back().ledger.has_several_threads());
  learn_sites();
}

void Baseline::learn_sites() {
  const std::map before = sites_of(runs_[runs_.size() - 2]);
  for (const SweepLedger::Site& found : runs_.back().ledger.sites()) {
    const auto earlier = before.find({found.call, found.site});
    Site& site = sites_.emplace_back(found, earlier != before.end() && earlier->second.calls == found.calls);
    if (!site.has_steady_count || earlier->second.first_number != site.first_number ||
        earlier->second.last_number != site.last_number) {
      site.first_number = site.last_number = 0;
    }
  }
}

Seconds Baseline::longest_duration() const { return std::ranges::max_element(runs_, {}, &Run::duration)->duration; }

bool Baseline::has(const SweepLedger::Mistake& mistake) const {
  return std::ranges::any_of(mistakes_, [&](const SweepLedger::Mistake& usual) {
    return usual.site == mistake.site && usual.title == mistake.title;
  });
}

std::string Baseline::place_of(std::uint32_t site) const {
  const auto found = std::ranges::find(sites_, site, &Site::site);
  return found == sites_.end() ? "" : found->place;
}

bool Baseline::report_shortcomings() const {
  if (!output_) {
    return false;
  }
  if (!output_->is_known()) {
    report("the program's output is of another length each time, so it is not compared");
  }
  if (const std::size_t missing = count_missing(runs_.front(), runs_.back()); missing != 0) {
    report(fmt::format("only the first run came to {}; if the program has a cache, turn it off to sweep those too",
                       counted(missing, "call site")));
  }
  std::set<std::string> titles;
  for (const SweepLedger::Mistake& mistake : mistakes_) {
    if (mistake.check != Check::leaks) {
      titles.insert(mistake.title);
    }
  }
  if (!titles.empty()) {
    report(fmt::format("the program has findings even when nothing fails, which 'clmimic run' shows in full:\n  {}",
                       fmt::join(titles, "\n  ")));
  }
  return !titles.empty();
}

}  // namespace clmimic
