#include "cli/matrix/outputs.hpp"

#include <algorithm>

#include "cli/batch/text.hpp"

namespace clmimic {
namespace {

using Verdict = OutputComparison::Verdict;

// Anything shorter would be found by chance.
constexpr std::size_t shortest_name = 3;

// The longest come first, since one may be part of another.
std::vector<std::string> names_in(const ProfileRun& one, const ProfileRun& other) {
  std::vector<std::string> names;
  for (const ProfileRun* run : {&one, &other}) {
    for (Journal::Entry& entry : run->journal.entries()) {
      entry.text.erase(entry.text.find_last_not_of(' ') + 1);
      entry.text.erase(0, entry.text.find_first_not_of(' '));
      if (entry.kind == Journal::Entry::Kind::name && entry.text.size() >= shortest_name) {
        names.push_back(std::move(entry.text));
      }
    }
  }
  std::ranges::sort(names, std::greater(), &std::string::size);
  return names;
}

// A name takes the spaces around it along, because programs pad names to columns.
std::string without_names(std::string_view line, const std::vector<std::string>& names) {
  std::string rest;
  while (!line.empty()) {
    const auto name = std::ranges::find_if(names, [&](const std::string& each) { return line.starts_with(each); });
    if (name == names.end()) {
      rest += line.front();
      line.remove_prefix(1);
      continue;
    }
    rest.erase(rest.find_last_not_of(' ') + 1);
    rest += '\n';
    line.remove_prefix(std::min(line.find_first_not_of(' ', name->size()), line.size()));
  }
  return rest;
}

OutputComparison compare(const ProfileRun& own, const ProfileRun& usual) {
  std::string_view own_rest = own.out.text();
  std::string_view usual_rest = usual.out.text();
  if (&own == &usual || own_rest == usual_rest) {
    return {};
  }
  const std::vector<std::string> names = names_in(own, usual);
  bool has_other_names = false;
  for (std::uint64_t line = 1;; ++line) {
    const std::optional<std::string_view> own_text = take_line(own_rest);
    const std::optional<std::string_view> usual_text = take_line(usual_rest);
    if (!own_text && !usual_text) {
      return {has_other_names ? Verdict::agrees_but_for_names : Verdict::agrees};
    }
    if (own_text == usual_text) {
      continue;
    }
    if (!own_text || !usual_text || without_names(*own_text, names) != without_names(*usual_text, names)) {
      return {Verdict::differs, line, own_text, usual_text};
    }
    has_other_names = true;
  }
}

const ProfileRun& find_usual(const Runs& runs) {
  struct Camp {
    const ProfileRun* first;
    std::size_t size;
  };
  const bool has_any_passed = std::ranges::any_of(runs, &Run::has_passed);
  std::vector<Camp> camps;
  for (const ProfileRun& run : runs) {
    if (has_any_passed && !run.has_passed()) {
      continue;
    }
    const auto camp = std::ranges::find_if(
        camps, [&](const Camp& each) { return compare(run, *each.first).verdict != Verdict::differs; });
    if (camp == camps.end()) {
      camps.push_back({&run, 1});
    } else {
      ++camp->size;
    }
  }
  return *std::ranges::max_element(camps, {}, &Camp::size)->first;
}

}  // namespace

Outputs compare_outputs(const Runs& runs) {
  Outputs outputs{&find_usual(runs), {}};
  for (const ProfileRun& run : runs) {
    outputs.comparisons.push_back(compare(run, *outputs.usual));
  }
  return outputs;
}

}  // namespace clmimic
