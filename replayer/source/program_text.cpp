#include "replayer/source/program_text.hpp"

#include "replayer/source/brackets.hpp"

namespace clmimic {
namespace {

// The texts of the tokens that stand for directives, which no other token can have.
constexpr std::string_view opens_conditional = "#if";
constexpr std::string_view opens_branch = "#else";
constexpr std::string_view closes_conditional = "#endif";
constexpr std::string_view includes_file = "#include";

std::string_view stand_in_for(std::string_view directive) {
  if (directive.starts_with("if")) {
    return opens_conditional;
  }
  if (directive == "else" || directive.starts_with("elif")) {
    return opens_branch;
  }
  if (directive == "endif") {
    return closes_conditional;
  }
  return is_include_directive(directive) ? includes_file : std::string_view();
}

// The brackets still open. At any doubt it forgets them all, and they stay unpaired.
class OpenBrackets {
 public:
  void open(std::size_t at, char closer) { open_.push_back({at, conditional_depth_, closer}); }

  std::optional<std::size_t> close(char closer) {
    if (!opened_in_this_branch() || open_.back().closer != closer) {
      forget();
      return std::nullopt;
    }
    const std::size_t at = open_.back().at;
    open_.pop_back();
    return at;
  }

  void pass_directive(const Token& directive) {
    if (directive.is(opens_conditional)) {
      ++conditional_depth_;
      return;
    }
    if (directive.is(includes_file) || opened_in_this_branch()) {
      forget();
    }
    conditional_depth_ -= directive.is(closes_conditional) ? 1 : 0;
  }

  void forget() { open_.clear(); }

 private:
  struct Bracket {
    std::size_t at;
    std::ptrdiff_t conditional_depth;
    char closer;
  };

  bool opened_in_this_branch() const { return !open_.empty() && open_.back().conditional_depth == conditional_depth_; }

  std::vector<Bracket> open_;
  std::ptrdiff_t conditional_depth_ = 0;
};

}  // namespace

ProgramText::ProgramText(std::span<const std::string_view> texts, std::span<const BuildOption> options)
    : macros_(options) {
  for (const std::string_view text : texts) {
    read(lexers_.emplace_back(text));
  }
  macro_effects_.emplace(macros_);
  may_pack_structs_ = may_pack_structs_ || macro_effects_->is_in_a_body("_Pragma") ||
                      std::ranges::any_of(options, [](const auto& it) { return it.flag.starts_with("-fpack-struct"); });
  mark_macros();
  pair_brackets();
  collect_words_of_file_scope_macros();
}

void ProgramText::read(Lexer& lexer) {
  Token token;
  do {
    token = lexer.next();
    if (token.kind == TokenKind::directive_start) {
      read_directive(lexer.rest_of_directive());
    } else {
      tokens_.push_back(token);
      may_pack_structs_ = may_pack_structs_ || token.is("_Pragma");
    }
  } while (token.kind != TokenKind::end);
}

void ProgramText::read_directive(std::span<const Token> directive) {
  if (directive.empty()) {
    return;
  }
  if (directive[0].is("define")) {
    macros_.define(directive.subspan(1));
  } else if (directive[0].is("pragma")) {
    // The others change layouts too: `options align=packed`, and `clang attribute push`.
    const auto changes_layouts = [](const Token& it) { return it.is("pack") || it.is("align") || it.is("attribute"); };
    may_pack_structs_ = may_pack_structs_ || std::ranges::any_of(directive, changes_layouts);
  } else if (const std::string_view text = stand_in_for(directive[0].text); !text.empty()) {
    tokens_.push_back({text, directive[0].line, TokenKind::directive_start});
  }
}

void ProgramText::mark_macros() {
  effects_.resize(tokens_.size());
  std::ranges::transform(tokens_, effects_.begin(), [&](const Token& token) {
    return token.is_identifier() ? macro_effects_->of(token.text) : Effects{0};
  });
}

void ProgramText::pair_brackets() {
  partners_.assign(std::min<std::size_t>(tokens_.size(), unpaired), unpaired);
  OpenBrackets brackets;
  for (std::size_t at = 0; at < partners_.size(); ++at) {
    const Token& token = tokens_[at];
    if (token.kind == TokenKind::end || (effects_[at] & effect::unbalanced_brackets) != 0) {
      brackets.forget();
    } else if (is_directive(at)) {
      brackets.pass_directive(token);
    } else if (const char closer = closer_of(token); closer != '\0') {
      brackets.open(at, closer);
    } else if (const auto opener = is_closer(token) ? brackets.close(token.text[0]) : std::nullopt) {
      partners_[at] = static_cast<std::uint32_t>(*opener);
      partners_[*opener] = static_cast<std::uint32_t>(at);
    }
  }
}

void ProgramText::collect_words_of_file_scope_macros() {
  std::vector<std::string_view> unexplored;
  const auto collect = [&](const Token& token) {
    if (is_word(token) && file_scope_macro_words_.insert(token.text).second) {
      unexplored.push_back(token.text);
    }
  };
  for (std::size_t at = 0; at < size(); at = skip(at)) {
    if (is_macro(at)) {
      const bool takes_arguments = (effects(at) & effect::commas) != 0 && (*this)[at + 1].is("(");
      const std::size_t end = takes_arguments ? skip(at + 1) : at + 1;
      std::ranges::for_each(std::span(tokens_).subspan(at, end - at), collect);
    }
  }
  while (!unexplored.empty()) {
    const std::string_view name = unexplored.back();
    unexplored.pop_back();
    pastes_at_file_scope_ = pastes_at_file_scope_ || (macro_effects_->of(name) & effect::pastes) != 0;
    for (const Macro& macro : macros_.definitions(name)) {
      for (const Token& token : macro.body) {
        if (!macro.parameters.contains(token.text)) {
          collect(token);
        }
      }
    }
  }
}

std::vector<TokenRange> ProgramText::split(TokenRange range, std::string_view separator) const {
  std::vector<TokenRange> parts = {range};
  for (std::size_t at = range.begin; at < range.end; at = skip(at)) {
    if ((*this)[at].is(separator)) {
      parts.back().end = at;
      parts.push_back({at + 1, range.end});
    }
  }
  return parts;
}

bool ProgramText::may_be_declared_by_macro(std::string_view name) const {
  // Pasting may name a macro that nothing else leads to, so then the words of all macros are in reach.
  const auto is_in_reach = [&](std::string_view word) {
    return file_scope_macro_words_.contains(word) || (pastes_at_file_scope_ && macro_effects_->is_in_a_body(word));
  };
  return macros_.contains(name) || is_in_reach(name) ||
         (pastes_at_file_scope_ && may_be_pasted(name, name.size(), is_in_reach));
}

}  // namespace clmimic
