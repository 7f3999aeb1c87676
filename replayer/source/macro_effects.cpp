#include "replayer/source/macro_effects.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "replayer/source/brackets.hpp"
#include "replayer/source/type_words.hpp"

namespace clmimic {
namespace {

// For each macro, those whose bodies name it.
using Users = std::unordered_map<std::string_view, std::vector<std::string_view>>;

bool is_balanced(std::span<const Token> tokens) {
  std::string expected;
  for (const Token& token : tokens) {
    if (const char closer = closer_of(token); closer != '\0') {
      expected += closer;
    } else if (is_closer(token)) {
      if (!expected.ends_with(token.text)) {
        return false;
      }
      expected.pop_back();
    }
  }
  return expected.empty();
}

Effects own_effects(const Token& token, const MacroTable& macros) {
  if (token.is_identifier()) {
    const bool is_type = is_integer_keyword(token.text) || arithmetic_type(token.text);
    const bool may_be_qualifier = is_qualifier(token.text) || (macros.contains(token.text) && !is_type);
    return (may_be_qualifier ? 0 : effect::more_than_qualifiers) | (token.is("static") ? effect::declares_static : 0);
  }
  return effect::more_than_qualifiers | effect::more_than_words | (token.is(",") ? effect::commas : 0) |
         (token.is(";") ? effect::ends_declaration : 0) | (token.is("##") ? effect::pastes : 0);
}

Effects own_effects(const Macro& macro, const MacroTable& macros) {
  Effects effects = effect::is_macro | (is_balanced(macro.body) ? 0 : effect::unbalanced_brackets);
  if (macro.is_function_like) {
    // Its arguments could bring any of these.
    effects |= effect::more_than_qualifiers | effect::more_than_words | effect::commas;
  }
  for (const Token& token : macro.body) {
    effects |= own_effects(token, macros);
  }
  return effects;
}

// A macro is revisited only when it gains an effect, so at most once for each.
void spread_to_users(std::unordered_map<std::string_view, Effects>& effects, const Users& users) {
  std::vector<std::string_view> changed;
  changed.reserve(users.size());
  for (const auto& [name, its_users] : users) {
    changed.push_back(name);
  }
  while (!changed.empty()) {
    const std::string_view name = changed.back();
    changed.pop_back();
    const Effects spread = effects.at(name);
    for (const std::string_view user : users.at(name)) {
      Effects& user_effects = effects.at(user);
      if ((spread & ~user_effects) != 0 && users.contains(user)) {
        changed.push_back(user);
      }
      user_effects |= spread;
    }
  }
}

}  // namespace

MacroEffects::MacroEffects(const MacroTable& macros) {
  Users users;
  Effects of_any_macro = 0;
  for (const auto& [name, definitions] : macros.all()) {
    for (const Macro& macro : definitions) {
      of_any_macro |= effects_[name] |= own_effects(macro, macros);
      for (const Token& token : macro.body) {
        if (!is_word(token) || macro.parameters.contains(token.text)) {
          continue;
        }
        body_words_.insert(token.text);
        if (macros.contains(token.text)) {
          users[token.text].push_back(name);
        }
      }
    }
  }
  spread_to_users(effects_, users);

  // Pasting can make the name of any other macro.
  for (auto& [name, effects] : effects_) {
    effects |= (effects & effect::pastes) != 0 ? of_any_macro : 0;
  }
}

Effects MacroEffects::of(std::string_view name) const {
  const auto found = effects_.find(name);
  return found == effects_.end() ? 0 : found->second;
}

}  // namespace clmimic
