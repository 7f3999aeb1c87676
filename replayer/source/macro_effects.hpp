// What using a macro could do, taken over all its definitions and all the macros that they name.

#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "icd/source/macros.hpp"
#include "replayer/source/token_pasting.hpp"

namespace clmimic {

using Effects = std::uint8_t;

namespace effect {
constexpr Effects is_macro = 1 << 0;
constexpr Effects more_than_qualifiers = 1 << 1;
constexpr Effects more_than_words = 1 << 2;
constexpr Effects commas = 1 << 3;
constexpr Effects unbalanced_brackets = 1 << 4;
constexpr Effects pastes = 1 << 5;
constexpr Effects ends_declaration = 1 << 6;
constexpr Effects declares_static = 1 << 7;
}  // namespace effect

class MacroEffects {
 public:
  explicit MacroEffects(const MacroTable& macros);

  // None if the name is not a macro.
  Effects of(std::string_view name) const;

  // Whether some macro's body spells the word, other than as one of its parameters.
  bool is_in_a_body(std::string_view word) const { return body_words_.contains(word); }

 private:
  std::unordered_map<std::string_view, Effects> effects_;
  Words body_words_;
};

}  // namespace clmimic
