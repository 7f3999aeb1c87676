// Tells whether ## could make a name that is spelt nowhere.

#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "icd/source/tokens.hpp"

namespace clmimic {

using Words = std::unordered_set<std::string_view>;

// Whether the token could become part of an identifier.
inline bool is_word(const Token& token) { return token.is_identifier() || token.kind == TokenKind::number; }

// Whether `name` is a run of two to `max_pieces` words for which `is_available` holds.
template <typename Predicate>
bool may_be_pasted(std::string_view name, std::size_t max_pieces, Predicate is_available) {
  constexpr std::size_t longest_name_examined = 128;  // The search is quadratic in the name.
  if (name.size() > longest_name_examined) {
    return true;
  }
  std::vector<std::size_t> pieces_to_reach(name.size() + 1, max_pieces + 1);
  pieces_to_reach[0] = 0;
  for (std::size_t start = 0; start < name.size(); ++start) {
    for (std::size_t end = start + 1; end <= name.size() && pieces_to_reach[start] < max_pieces; ++end) {
      if (end - start < name.size() && is_available(name.substr(start, end - start))) {
        pieces_to_reach[end] = std::min(pieces_to_reach[end], pieces_to_reach[start] + 1);
      }
    }
  }
  return pieces_to_reach.back() <= max_pieces;
}

}  // namespace clmimic
