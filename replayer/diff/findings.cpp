#include "replayer/diff/findings.hpp"

#include "icd/report.hpp"

namespace clmimic::diff {
namespace {

// Whether two words are what Linux makes of one pointer in two runs: on the heap or in a mapping, and at the same place
// in pages that are chosen at random. Data all but never differs in just that way.
bool is_one_host_address(Word one, Word other) {
  const auto is_address = [](Word word) { return word >> 40U >= 0x55 && word >> 40U <= 0x7f; };
  const auto low_difference = static_cast<std::uint32_t>(one ^ other);
  return is_address(one) && is_address(other) && one >> 32U != other >> 32U && low_difference != 0 &&
         low_difference % 4096 == 0;
}

}  // namespace

void Findings::add(Sort sort, std::uint64_t subject, const std::function<Finding()>& describe) {
  constexpr std::size_t max_of_one_sort = 100;
  Tally& tally = tallies_[static_cast<std::size_t>(sort)];
  if (const auto known = places_.find({sort, subject}); known != places_.end()) {
    ++all_[known->second].times;
  } else if (tally.kept == max_of_one_sort) {
    ++tally.left_out;
  } else {
    ++tally.kept;
    places_[{sort, subject}] = all_.size();
    all_.emplace_back(describe()).sort = sort;
  }
}

void Findings::add(Finding finding) {
  add(finding.sort, digest_of(finding.summary).low, [&] { return std::move(finding); });
}

std::vector<Finding> Findings::in_order() const {
  std::multimap<std::tuple<Sort, std::uint32_t, Serial>, Finding> by_place;
  for (const Finding& finding : all_) {
    // An upload is judged some time after it is made.
    const CallPlace place = finding.sort == Sort::data ? *finding.in_a : CallPlace{};
    by_place.emplace(std::tuple(finding.sort, place.process, place.serial), finding);
  }
  const auto sorted = std::views::values(by_place);
  return {sorted.begin(), sorted.end()};
}

std::string Session::labels(const Step& in_a, const Step& in_b) const {
  return fmt::format("({}, {})", a.label(in_a), b.label(in_b));
}

std::optional<values::Difference> Session::compare(values::Bytes in_a, values::Bytes in_b, const values::Runs& runs) {
  const auto are_addresses = [this](Word one, Word other) {
    return is_one_host_address(one, other) || (a.is_svm_address(one) && b.is_svm_address(other));
  };
  try {
    return values::compare(std::move(in_a), std::move(in_b), runs, tolerance, are_addresses);
  } catch (const Failure& failure) {
    damage = failure.what();
    return std::nullopt;
  }
}

Finding finding_about(const Step& a, const Step& b, std::string summary) {
  return {
      .summary = std::move(summary), .in_a = CallPlace{a.process, a.serial}, .in_b = CallPlace{b.process, b.serial}};
}

}  // namespace clmimic::diff
