#include "cli/sweep/cases.hpp"

#include <algorithm>
#include <map>

#include "cli/sweep/errors.hpp"
#include "icd/constants.hpp"
#include "icd/digest.hpp"
#include "icd/faults/call_facts.hpp"
#include "icd/faults/fault_rule.hpp"

namespace clmimic {
namespace {

// One of the calls that a site makes.
struct Occasion {
  // Its number among the site's calls, and among all of that name. The second may be zero.
  std::uint64_t at_site;
  std::uint64_t overall;
  std::string_view name;
};

// A late round shows what is not undone of the earlier ones, and its result is not overwritten by a later one.
Occasion late_occasion(const Baseline::Site& site) {
  return {site.has_steady_count ? site.calls : 2, site.last_number, ", in a later round"};
}

// A count is easier to read and outlasts a new build, but with threads it may mean another call each time.
std::string rule_for(const Baseline::Site& site, const Occasion& occasion, std::string_view result) {
  const std::string_view call = spec_of(site.call).name;
  return occasion.overall != 0 ? fmt::format("{}@{}={}", call, occasion.overall, result)
                               : fmt::format("{}:%{:08x}@{}={}", call, site.site, occasion.at_site, result);
}

// What tells apart the sites that read alike, since they lie on one line or differ only in distant callers.
std::map<const Baseline::Site*, std::string> suffixes_for(const std::vector<Baseline::Site>& sites) {
  std::map<std::pair<CallId, std::string_view>, std::map<std::uint32_t, const Baseline::Site*>> alike;
  for (const Baseline::Site& site : sites) {
    alike[{site.call, site.place}][site.site] = &site;
  }
  std::map<const Baseline::Site*, std::string> suffixes;
  for (const auto& [reading, group] : alike) {
    for (std::size_t number = 0; const auto& [id, site] : group) {
      suffixes[site] = group.size() == 1 ? "" : fmt::format(" #{}", ++number);
    }
  }
  return suffixes;
}

}  // namespace

CaseChoice::CaseChoice(const std::vector<std::string>& call_patterns, std::vector<std::string> more_results,
                       Shard shard)
    : more_results_(std::move(more_results)), shard_(shard) {
  for (const std::string& pattern : call_patterns.empty() ? std::vector<std::string>{"*"} : call_patterns) {
    calls_ |= calls_matching(pattern);
  }
  std::ranges::for_each(more_results_, parse_fault_result);
}

std::vector<std::string> CaseChoice::results_for(const CallSpec& call) const {
  std::vector<std::string> results;
  if (!calls_[static_cast<std::size_t>(call.id)]) {
    return results;
  }
  std::ranges::transform(errors_allowed_for(call), std::back_inserter(results), error_name);
  for (const std::string& text : more_results_) {
    const FaultResult result = parse_fault_result(text);
    if (result.can_befall(call) && (result.kind != FaultResult::Kind::device_lost || needs_device(call)) &&
        std::ranges::count(results, text) == 0) {
      results.push_back(text);
    }
  }
  return results;
}

std::vector<SweepCase> CaseChoice::cases_for(const std::vector<Baseline::Site>& sites) const {
  const std::map suffixes = suffixes_for(sites);
  std::vector<SweepCase> cases;
  for (const Baseline::Site& site : sites) {
    const auto add = [&](const Occasion& occasion, std::string_view result) {
      std::string name = fmt::format("{}={} at {}{}{}", spec_of(site.call).name, result, site.place, suffixes.at(&site),
                                     occasion.name);
      // By name, since machines may find the sites of threads in different orders.
      if (shard_.has(digest_of(name).low)) {
        cases.push_back({site.call, rule_for(site, occasion, result), site.place, std::move(name)});
      }
    };
    const std::vector<std::string> results = results_for(spec_of(site.call));
    for (const std::string& result : results) {
      add({1, site.first_number, ""}, result);
    }
    if (site.calls > 1 && !results.empty()) {
      add(late_occasion(site), results.front());
    }
  }
  return cases;
}

}  // namespace clmimic
