#include "icd/spelling.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace clmimic {
namespace {

// No name is as long, and the cost of a comparison grows with the length.
constexpr std::size_t longest_compared = 128;

// The fewest letters to add, remove or change, whatever their case. Adding is cheaper, because people shorten names.
std::size_t edit_distance(std::string_view given, std::string_view name) {
  constexpr std::size_t add = 1;
  constexpr std::size_t remove_or_change = 3;
  std::vector<std::size_t> row(name.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : given) {
    std::size_t diagonal = row[0];
    row[0] += remove_or_change;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const bool is_same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(name[column - 1]));
      const std::size_t best = std::min(
          {diagonal + (is_same ? 0 : remove_or_change), row[column] + remove_or_change, row[column - 1] + add});
      diagonal = row[column];
      row[column] = best;
    }
  }
  return row.back();
}

}  // namespace

std::string nearest_name_hint(std::string_view given, const std::vector<std::string_view>& names) {
  const auto nearest = std::ranges::min_element(
      names, {}, [&](std::string_view name) { return edit_distance(given.substr(0, longest_compared), name); });
  return nearest == names.end() ? "" : "; the nearest is '" + std::string(*nearest) + "'";
}

}  // namespace clmimic
