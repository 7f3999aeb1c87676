// Help with a name that the user has misspelt.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace clmimic {

// As in "; the nearest is 'wave_width'", for the end of a message. Empty if there are no names.
std::string nearest_name_hint(std::string_view given, const std::vector<std::string_view>& names);

template <typename Rows, typename NameOf>
std::string nearest_name_hint(std::string_view given, const Rows& rows, NameOf name_of) {
  std::vector<std::string_view> names;
  names.reserve(std::size(rows));
  for (const auto& row : rows) {
    names.emplace_back(std::invoke(name_of, row));
  }
  return nearest_name_hint(given, names);
}

}  // namespace clmimic
