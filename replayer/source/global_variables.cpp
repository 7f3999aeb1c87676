#include "replayer/source/global_variables.hpp"

#include <algorithm>
#include <utility>

#include "replayer/source/brackets.hpp"
#include "replayer/source/type_words.hpp"

namespace clmimic {
namespace {

enum class Evidence { none, possible, plain };

// Finds `global int x;` in any scope, and so in a macro's body too. No local variable or parameter is spelt like that.
template <typename Tokens>
bool spells_global_variable(const Tokens& tokens) {
  std::ptrdiff_t parentheses = 0;
  std::size_t words_since_global = 0;
  bool is_global = false;
  bool is_excused = false;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    if (token.is_identifier() || token.is("##")) {
      words_since_global += is_global ? 1 : 0;
      is_global = is_global || spells(token.text, "global");
      is_excused = is_excused || token.is("const") || token.is("typedef");
      continue;
    }
    const bool ends_name = token.is(";") || token.is("=") || (token.is("[") && parentheses == 0);
    if (words_since_global >= 2 && ends_name && !is_excused) {
      return true;
    }
    parentheses += static_cast<int>(token.is("(")) - static_cast<int>(token.is(")"));
    words_since_global = 0;
    is_global = is_excused = false;
  }
  return false;
}

bool makes_read_only(const Token& token) { return is_read_only_qualifier(token.text) || token.is("sampler_t"); }

// The macros that give a read-only qualifier under every definition.
Words read_only_macros(const MacroTable& macros) {
  Words names;
  for (const auto& [name, definitions] : macros.all()) {
    if (std::ranges::all_of(definitions, [&](const Macro& macro) {
          const auto is_star = [](const Token& token) { return token.is("*"); };
          return !macro.is_function_like && std::ranges::any_of(macro.body, makes_read_only) &&
                 std::ranges::none_of(macro.body, is_star);
        })) {
      names.insert(name);
    }
  }
  return names;
}

class VariableSearch {
 public:
  explicit VariableSearch(const ProgramText& text) : text_(text), read_only_macros_(read_only_macros(text.macros())) {}

  Evidence at_file_scope() const {
    Evidence evidence = Evidence::none;
    bool scope_is_certain = true;
    std::size_t begin = 0;
    for (std::size_t at = 0; at < text_.size(); at = text_.skip(at)) {
      const Token& token = text_[at];
      if (hides_declaration(at)) {
        evidence = std::max(evidence, Evidence::possible);
      }
      if (token.is(";")) {
        const Evidence found = in_declaration({begin, at});
        evidence = std::max(evidence, scope_is_certain ? found : std::min(found, Evidence::possible));
      }
      const bool is_unpaired = (closer_of(token) != '\0' || is_closer(token)) && !text_.partner(at);
      const bool is_unbalanced = is_unpaired || (text_.effects(at) & effect::unbalanced_brackets) != 0;
      scope_is_certain = token.kind == TokenKind::end || (scope_is_certain && !is_unbalanced);
      if (token.is(";") || token.kind == TokenKind::end || is_function_body(at)) {
        begin = text_.skip(at);
      }
    }
    return evidence;
  }

  Evidence in_functions() const {
    Evidence evidence = Evidence::none;
    for (std::size_t open = 0; open < text_.size(); open = text_.skip(open)) {
      for (std::size_t at = open + 1, end = text_.skip(open); at < end && text_[open].is("{"); ++at) {
        if ((text_.effects(at) & effect::declares_static) != 0) {
          evidence = std::max(evidence, Evidence::possible);
        } else if (text_[at].is("static")) {
          evidence = std::max(evidence, in_declaration(declaration_around(at)));
        }
      }
    }
    return evidence;
  }

 private:
  // A macro may hold whole declarations, in its body or in its arguments.
  bool hides_declaration(std::size_t at) const {
    if ((text_.effects(at) & effect::ends_declaration) != 0) {
      return true;
    }
    if (text_.is_macro(at) && text_[at + 1].is("(")) {
      for (std::size_t inside = at + 2, end = text_.skip(at + 1); inside < end; ++inside) {
        if (text_[inside].is(";")) {
          return true;
        }
      }
    }
    return false;
  }

  // Not the braces of a struct, with or without attributes, nor those of an initialiser.
  bool is_function_body(std::size_t at) const {
    if (!text_[at].is("{")) {
      return false;
    }
    std::size_t before = at - 1;
    while (text_.is_directive(before)) {
      --before;
    }
    const auto open = text_[before].is(")") ? text_.partner(before) : std::nullopt;
    return open && !text_[*open - 1].is("=") && !text_[*open - 2].is("struct") && !text_[*open - 2].is("union");
  }

  TokenRange declaration_around(std::size_t keyword) const {
    TokenRange range{keyword, keyword + 1};
    while (is_qualifier(text_[range.begin - 1].text)) {
      --range.begin;
    }
    while (!text_[range.end].is(";") && !text_[range.end].is("static") && !is_closer(text_[range.end])) {
      range.end = text_.skip(range.end);
    }
    return range;
  }

  // What the tokens of one declarator, and the specifiers before it, have shown.
  struct Seen {
    bool is_read_only = false;
    bool is_function = false;
    bool has_name = false;
    bool has_macro = false;
    bool is_typedef = false;
  };

  Evidence in_declaration(TokenRange range) const {
    Evidence evidence = Evidence::none;
    Seen specifiers;
    for (const TokenRange part : text_.split(range, ",")) {
      Seen seen = specifiers;
      bool in_specifiers = part.begin == range.begin;
      for (std::size_t at = part.begin; at < part.end && !text_[at].is("="); at = text_.skip(at)) {
        in_specifiers = in_specifiers && !text_[at].is("*");
        note(at, seen);
        if (in_specifiers) {
          specifiers = {.is_read_only = seen.is_read_only, .has_macro = seen.has_macro, .is_typedef = seen.is_typedef};
        }
      }
      if (seen.has_name && !seen.is_read_only && !seen.is_function && !seen.is_typedef) {
        evidence = std::max(evidence, seen.has_macro ? Evidence::possible : Evidence::plain);
      }
    }
    return evidence;
  }

  void note(std::size_t at, Seen& seen) const {
    const Token& token = text_[at];
    if (token.is("*") || (token.is("(") && text_[at + 1].is("*"))) {
      seen.is_read_only = false;
    } else if (token.is("(")) {
      const std::string_view before = text_[at - 1].text;
      seen.is_function |= text_.is_plain_word(at - 1) && !is_attribute(before) && !arithmetic_type(before) &&
                          before != "_Pragma" && before != "_Alignas";
    } else if (token.is("{")) {
      // These may be a function's braces after all, and then its head says nothing about what follows.
      const bool was_function = std::exchange(seen.is_function, false) || text_.is_macro(at - 1);
      seen.is_read_only &= !was_function;
      seen.has_name = false;
    } else if (text_.is_directive(at)) {
      // The qualifier may lie in a branch that is not taken.
      seen.has_macro |= std::exchange(seen.is_read_only, false);
    } else if (text_.is_macro(at)) {
      seen.has_macro = seen.has_name = true;
      seen.is_read_only |= read_only_macros_.contains(token.text);
    } else if (token.is_identifier()) {
      seen.is_typedef |= token.is("typedef");
      seen.is_read_only |= makes_read_only(token);
      seen.has_name |= !is_attribute(token.text) && !is_tag_keyword(token.text) && !is_tag_keyword(text_[at - 1].text);
    }
  }

  const ProgramText& text_;
  Words read_only_macros_;
};

}  // namespace

bool may_have_global_variables(const ProgramText& text, bool standard_allows_them) {
  for (const auto& [name, definitions] : text.macros().all()) {
    if (std::ranges::any_of(definitions, [](const Macro& macro) { return spells_global_variable(macro.body); })) {
      return true;
    }
  }
  const VariableSearch search(text);
  const Evidence needed = standard_allows_them ? Evidence::possible : Evidence::plain;
  return spells_global_variable(text) || search.at_file_scope() >= needed || search.in_functions() >= needed;
}

}  // namespace clmimic
