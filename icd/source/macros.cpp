#include "icd/source/macros.hpp"

#include <algorithm>
#include <utility>

namespace clmimic {
namespace {

// Takes the tokens after the opening parenthesis, and returns those after the closing one.
std::span<const Token> read_parameters(std::span<const Token> tokens, Macro& macro) {
  std::size_t at = 0;
  for (; at < tokens.size() && !tokens[at].is(")"); ++at) {
    if (tokens[at].is_identifier()) {
      macro.parameters.emplace(tokens[at].text, macro.parameters.size());
    } else if (tokens[at].is("...")) {
      macro.is_variadic = true;
      if (at == 0 || !tokens[at - 1].is_identifier()) {
        macro.parameters.emplace("__VA_ARGS__", macro.parameters.size());
      }
    }
  }
  return tokens.subspan(std::min(at + 1, tokens.size()));
}

}  // namespace

MacroTable::MacroTable(std::span<const BuildOption> options) {
  for (const BuildOption& option : options) {
    if (option.flag == "-D") {
      Lexer& lexer = option_lexers_.emplace_back(option_texts_.emplace_back(define_directive(option.value)));
      lexer.next();  // #
      lexer.next();  // define
      define(lexer.rest_of_directive());
    }
  }
}

Macro read_macro(std::span<const Token> tokens) {
  Macro macro;
  macro.is_function_like = tokens.size() > 1 && tokens[1].is("(") && !tokens[1].follows_space;
  const auto body = macro.is_function_like ? read_parameters(tokens.subspan(2), macro) : tokens.subspan(1);
  macro.body.assign(body.begin(), body.end());
  return macro;
}

void MacroTable::define(std::span<const Token> tokens) {
  if (!tokens.empty() && tokens[0].is_identifier()) {
    macros_[tokens[0].text].push_back(read_macro(tokens));
  }
}

std::span<const Macro> MacroTable::definitions(std::string_view name) const {
  const auto found = macros_.find(name);
  return found == macros_.end() ? std::span<const Macro>() : found->second;
}

}  // namespace clmimic
