#include "icd/findings/suppressions.hpp"

#include <fcntl.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "icd/file.hpp"
#include "icd/findings/stack_table.hpp"
#include "icd/report.hpp"
#include "icd/spelling.hpp"

namespace clmimic {
namespace {

using Condition = Suppressions::Condition;
using Subject = Condition::Subject;

constexpr std::string_view blanks = " \t\r";
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::string_view form = "a line has one or more of check:NAME, kernel:PATTERN and library:PATTERN";

bool matches(const std::string& pattern, const std::string& text) {
  return pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

void skip_blanks(std::string_view& rest) { rest.remove_prefix(std::min(rest.find_first_not_of(blanks), rest.size())); }

std::string_view first_word(std::string_view text) { return text.substr(0, text.find_first_of(blanks)); }

Subject take_subject(std::string_view& rest) {
  // In the order of the enumeration.
  const std::vector<std::string_view> names{"check", "kernel", "library"};
  const std::string_view word = first_word(rest);
  const std::size_t end = word.find_first_of(":=");
  if (end == std::string_view::npos) {
    throw Failure(fmt::format("cannot understand '{}': {}", printable(word), form));
  }
  const std::string_view name = word.substr(0, end);
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw Failure(fmt::format("cannot suppress by '{}'{}", printable(name), nearest_name_hint(name, names)));
  }
  rest.remove_prefix(end + 1);
  skip_blanks(rest);
  return static_cast<Subject>(found - names.begin());
}

// Only a path has spaces, and it needs no quotes if its later words are unlike a condition or a comment.
std::string_view take_pattern(std::string_view& rest, Subject subject) {
  if (rest.starts_with('"')) {
    const std::size_t end = rest.find('"', 1);
    if (end == std::string_view::npos) {
      throw Failure("a quote is not closed");
    }
    return std::exchange(rest, rest.substr(end + 1)).substr(1, end - 1);
  }
  std::size_t end = rest.starts_with('#') ? 0 : first_word(rest).size();
  while (subject == Subject::library && end != 0) {
    const std::size_t next = std::min(rest.find_first_not_of(blanks, end), rest.size());
    const std::string_view word = first_word(rest.substr(next));
    if (word.empty() || word.starts_with('#') || word.find_first_of(":=") != std::string_view::npos) {
      break;
    }
    end = next + word.size();
  }
  return std::exchange(rest, rest.substr(end)).substr(0, end);
}

std::vector<Condition> read_line(std::string_view rest) {
  std::vector<Condition> conditions;
  for (skip_blanks(rest); !rest.empty() && !rest.starts_with('#'); skip_blanks(rest)) {
    const Subject subject = take_subject(rest);
    std::string pattern(take_pattern(rest, subject));
    if (pattern.empty()) {
      throw Failure(fmt::format("a name is missing: {}", form));
    }
    const auto is_named = [&](const CheckSpec& spec) { return matches(pattern, std::string(spec.name)); };
    if (subject == Subject::check && std::ranges::none_of(all_checks(), is_named)) {
      throw Failure(fmt::format("there is no check named '{}'{}", printable(pattern),
                                nearest_name_hint(pattern, all_checks(), &CheckSpec::name)));
    }
    conditions.push_back({subject, std::move(pattern)});
  }
  return conditions;
}

std::string read_text(const std::string& path) {
  const File file(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
  if (!S_ISREG(file.status().st_mode) && path != "/dev/null") {
    throw Failure(fmt::format("the suppressions '{}' must be a plain file, since each process reads it", path));
  }
  std::string text(file.size(), '\0');
  if (!file.read_at(0, text) || text.find('\0') != std::string::npos) {
    throw Failure(fmt::format("the suppressions '{}' are not text in UTF-8", path));
  }
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

// "libm" and "libm.so" both name /usr/lib/libm.so.6.
bool names_library(const std::string& pattern, const std::string& path) {
  const std::string name = path.substr(path.rfind('/') + 1);
  return std::ranges::any_of(std::array{pattern, pattern + ".so*", pattern + ".[0-9]*"}, [&](const std::string& whole) {
    return pattern.find('/') == std::string::npos ? matches(whole, name)
                                                  : matches(whole, path) || matches("*/" + whole, path);
  });
}

bool meets(const Finding& finding, const Condition& condition) {
  switch (condition.subject) {
    case Subject::check:
      return matches(condition.pattern, std::string(spec_of(finding.check).name));
    case Subject::kernel:
      return !finding.kernel.empty() && matches(condition.pattern, finding.kernel);
    default:
      return std::ranges::any_of(finding.host_places, [&](const HostPlace& place) {
        return std::ranges::any_of(addresses_of(place.stack), [&](const ReturnAddress& frame) {
          return frame.library != nullptr && names_library(condition.pattern, frame.library->file());
        });
      });
  }
}

}  // namespace

Suppressions::Suppressions(const std::string& path) {
  if (path.empty()) {
    return;
  }
  const std::string text = read_text(path);
  std::size_t number = 0;
  for (const auto line : std::views::split(text, '\n')) {
    ++number;
    try {
      if (std::vector conditions = read_line({line.begin(), line.end()}); !conditions.empty()) {
        lines_.push_back(std::move(conditions));
      }
    } catch (const Failure& failure) {
      throw Failure(fmt::format("{}:{}: {}", path, number, failure.what()));
    }
  }
}

bool Suppressions::cover(const Finding& finding) const {
  return std::ranges::any_of(lines_, [&](const std::vector<Condition>& conditions) {
    return std::ranges::all_of(conditions, [&](const Condition& condition) { return meets(finding, condition); });
  });
}

}  // namespace clmimic
