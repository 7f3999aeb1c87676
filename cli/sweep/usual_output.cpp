#include "cli/sweep/usual_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <ctime>

#include "cli/batch/text.hpp"
#include "icd/numbers.hpp"

namespace clmimic {
namespace {

using Pieces = std::vector<std::string_view>;

Pieces sorted_lines(std::string_view text) {
  Pieces lines;
  while (const auto line = take_line(text)) {
    lines.push_back(*line);
  }
  std::ranges::sort(lines);
  return lines;
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// Numbers, words and single marks. Spaces are left out, because programs pad numbers to columns.
Pieces words_of(std::string_view line) {
  Pieces words;
  for (std::size_t start = line.find_first_not_of(' '); start < line.size();) {
    const bool is_number = is_digit(line[start]);
    const bool is_hexadecimal = line.substr(start).starts_with("0x");
    const auto goes_on = [&](unsigned char letter) {
      return is_number && !is_hexadecimal ? is_digit(static_cast<char>(letter)) || letter == '.'
                                          : std::isalnum(letter) != 0 || letter >= 0x80;
    };
    const std::size_t end = std::find_if_not(line.begin() + start, line.end(), goes_on) - line.begin();
    words.push_back(line.substr(start, std::max<std::size_t>(end - start, 1)));
    start = line.find_first_not_of(' ', start + words.back().size());
  }
  return words;
}

// Two runs may well take the same time, to the digits that are shown, and a third not.
bool is_duration(const Pieces& words, std::size_t index) {
  constexpr std::array<std::string_view, 12> units{"s",    "sec", "secs", "seconds",      "ms", "msec", "milliseconds",
                                                   "usec", "us",  "µs",   "microseconds", "ns"};
  return is_digit(words[index].front()) && index + 1 < words.size() && std::ranges::count(units, words[index + 1]) != 0;
}

// Two runs may well fall in one second, too. This knows a part of 12:34:56, and the seconds since 1970.
bool is_time_of_day(const Pieces& words, std::size_t index) {
  const auto starts_clock = [&](std::size_t first) {
    const auto is_part = [&](std::size_t at) { return is_digit(words[at].front()); };
    return first < words.size() && first + 4 < words.size() && is_part(first) && words[first + 1] == ":" &&
           is_part(first + 2) && words[first + 2].size() == 2 && words[first + 3] == ":" && is_part(first + 4);
  };
  constexpr std::int64_t day = 86'400;
  const std::optional seconds = number_in<std::int64_t>(words[index].substr(0, words[index].find('.')));
  return starts_clock(index) || starts_clock(index - 2) || starts_clock(index - 4) ||
         (seconds && std::abs(*seconds - std::time(nullptr)) < day);
}

bool line_agrees(std::string_view line, std::string_view one, std::string_view other) {
  if (line == one || line == other) {
    return true;
  }
  const Pieces words = words_of(line);
  const Pieces usual = words_of(one);
  const Pieces also_usual = words_of(other);
  if (usual.size() != also_usual.size()) {
    return true;
  }
  if (words.size() != usual.size()) {
    return false;
  }
  for (std::size_t index = 0; index < words.size(); ++index) {
    const bool varies = usual[index] != also_usual[index] || (is_duration(usual, index) && is_duration(words, index)) ||
                        (is_time_of_day(usual, index) && is_time_of_day(words, index));
    if (!varies && words[index] != usual[index]) {
      return false;
    }
  }
  // Only a word that has changed explains other spaces.
  return words != usual || one != other;
}

}  // namespace

UsualOutput::UsualOutput(std::string_view one, std::string_view other, bool has_several_threads)
    : one_(one),
      other_(other),
      is_shuffled_(one != other && sorted_lines(one) == sorted_lines(other)),
      has_any_order_(is_shuffled_ || has_several_threads),
      is_known_(std::ranges::count(one, '\n') == std::ranges::count(other, '\n')) {}

std::optional<std::string> UsualOutput::difference_in(std::string_view output) const {
  if (!is_known_ || output == one_) {
    return std::nullopt;
  }
  std::string_view one = one_;
  std::string_view other = other_;
  const std::string_view whole = output;
  for (std::uint64_t number = 1;; ++number) {
    const std::optional line = take_line(output);
    const std::optional usual = take_line(one);
    const std::optional also_usual = is_shuffled_ ? usual : take_line(other);
    if (!line && !usual) {
      return std::nullopt;
    }
    if (!line || !usual || !line_agrees(*line, *usual, also_usual.value_or(""))) {
      if (has_any_order_ && whole.size() == one_.size() && sorted_lines(whole) == sorted_lines(one_)) {
        return std::nullopt;
      }
      return fmt::format("line {} of the output is {}, and not {}", number, line_text(line), line_text(usual));
    }
  }
}

}  // namespace clmimic
