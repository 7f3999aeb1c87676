#include "cli/matrix/answers.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "icd/constants.hpp"
#include "icd/report.hpp"

namespace clmimic {
namespace {

using Entry = Journal::Entry;

class Answers {
 public:
  explicit Answers(const ProfileRun& run) : run_(run), entries_(run.journal.entries()) {
    std::ranges::copy_if(entries_, std::back_inserter(influences_),
                         [](const Entry& entry) { return entry.kind == Entry::Kind::influence; });
    std::erase_if(entries_, [](const Entry& entry) { return entry.answer.empty(); });
    for (const Entry& entry : entries_) {
      by_digest_[entry.question.exact].insert(entry.answer);
      by_digest_[entry.question.loose].insert(entry.answer);
    }
  }

  [[nodiscard]] const ProfileRun& run() const { return run_; }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

  // The reasons of its influences on a rule, apart from those that `other` has too.
  [[nodiscard]] std::vector<std::string> influences_beyond(const Answers& other, std::uint16_t rule) const {
    std::vector<std::string> reasons;
    for (const Entry& influence : influences_) {
      if (influence.rule == rule && std::ranges::count(other.influences_, influence.text, &Entry::text) == 0) {
        reasons.push_back(influence.reason);
      }
    }
    return reasons;
  }

  // Programs take sizes from the device, so if this run never made the very same call, one like it will do.
  [[nodiscard]] std::set<std::string> to(Journal::Question question) const {
    std::set<std::string> answers = to(question.exact);
    return answers.empty() ? to(question.loose) : answers;
  }

 private:
  [[nodiscard]] std::set<std::string> to(std::uint64_t digest) const {
    const auto found = by_digest_.find(digest);
    std::set<std::string> answers = found == by_digest_.end() ? std::set<std::string>() : found->second;
    if (run_.journal.has_success(digest)) {
      answers.insert(error_name(CL_SUCCESS));
    }
    return answers;
  }

  const ProfileRun& run_;
  std::vector<Entry> entries_;
  std::vector<Entry> influences_;
  std::unordered_map<std::uint64_t, std::set<std::string>> by_digest_;
};

// Programs expect these to fail here and there, and go on to something else.
bool explores_device(const Entry& entry) {
  const bool finds_devices = entry.call == CallId::clCreateContextFromType;
  const ObjectKind asked = spec_of(entry.call).slots[0].object;
  const bool describes_devices =
      spec_of(entry.call).kind == CallKind::query && (asked == ObjectKind::platform || asked == ObjectKind::device);
  return entry.kind == Entry::Kind::answer && (finds_devices || describes_devices);
}

// Nothing if other runs made the call, and all were answered alike.
std::optional<CallDifference> compare(const Entry& entry, const Answers& own, const std::vector<Answers>& all) {
  CallDifference difference{entry, {}};
  bool is_shared = false;
  for (const Answers& other : all) {
    const std::set<std::string> answers = &other == &own ? std::set<std::string>() : other.to(entry.question);
    is_shared = is_shared || answers.contains(entry.answer);
    if (answers.empty() || answers.contains(entry.answer)) {
      continue;
    }
    auto group = std::ranges::find(difference.others, *answers.begin(), &CallDifference::OtherAnswer::answer);
    if (group == difference.others.end()) {
      group = difference.others.insert(group, {*answers.begin(), {}});
    }
    group->profiles.emplace_back(other.run().profile);
  }
  return is_shared && difference.others.empty() ? std::nullopt : std::optional(std::move(difference));
}

// Against the first run that was answered otherwise.
void add_influences(CallDifference& difference, const Answers& own, const std::vector<Answers>& all) {
  const std::string_view profile = difference.others.front().profiles.front();
  const Answers& other = *std::ranges::find_if(all, [&](const Answers& each) { return each.run().profile == profile; });
  difference.influences = own.influences_beyond(other, difference.entry.rule);
  for (const std::string& reason : other.influences_beyond(own, difference.entry.rule)) {
    difference.influences.push_back(fmt::format("{} has {}", printable(profile), reason));
  }
}

std::optional<CallDifference> first_difference(const Answers& own, const std::vector<Answers>& all) {
  // For a run that failed with nothing better to show: the last of these is the nearest to its end.
  std::optional<CallDifference> lesser;
  for (const Entry& entry : own.entries()) {
    std::optional<CallDifference> difference = compare(entry, own, all);
    if (difference && !difference->others.empty() && !explores_device(entry)) {
      add_influences(*difference, own, all);
      return difference;
    }
    if (difference && !own.run().has_passed() && (!lesser || explores_device(lesser->entry))) {
      lesser = std::move(difference);
    }
  }
  return lesser;
}

}  // namespace

std::vector<std::optional<CallDifference>> find_call_differences(const Runs& runs) {
  const std::vector<Answers> all(runs.begin(), runs.end());
  std::vector<std::optional<CallDifference>> differences;
  differences.reserve(all.size());
  for (const Answers& own : all) {
    differences.push_back(first_difference(own, all));
  }
  return differences;
}

}  // namespace clmimic
