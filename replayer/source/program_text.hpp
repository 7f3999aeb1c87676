// A program's texts as one run of tokens, with macros marked and brackets paired.
//
// Nothing is expanded, and all branches of a conditional stay in. Brackets are paired only if they would be however the
// preprocessor decides: both lie in one branch, with no #include, unbalanced branch or unbalanced macro between them.
// So what a pair encloses is certainly not at file scope, and a paired body is certainly the whole body.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "icd/source/build_options.hpp"
#include "icd/source/macros.hpp"
#include "icd/source/tokens.hpp"
#include "replayer/source/macro_effects.hpp"
#include "replayer/source/token_pasting.hpp"

namespace clmimic {

// Positions of tokens, `end` excluded.
struct TokenRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

// Refers to the texts, which must outlive it.
class ProgramText {
 public:
  ProgramText(std::span<const std::string_view> texts, std::span<const BuildOption> options);

  // Where there is no token, before the first or after the last, there is a TokenKind::end. One also ends each text.
  const Token& operator[](std::size_t at) const { return at < tokens_.size() ? tokens_[at] : no_token; }
  std::size_t size() const { return tokens_.size(); }

  // Conditionals and includes remain as one token each. Other directives are gone.
  bool is_directive(std::size_t at) const { return (*this)[at].kind == TokenKind::directive_start; }

  Effects effects(std::size_t at) const { return at < effects_.size() ? effects_[at] : 0; }
  bool is_macro(std::size_t at) const { return effects(at) != 0; }

  // Whether the token is an identifier that means what it says.
  bool is_plain_word(std::size_t at) const { return (*this)[at].is_identifier() && !is_macro(at); }
  bool is_keyword(std::size_t at, std::string_view keyword) const { return (*this)[at].is(keyword) && !is_macro(at); }

  std::optional<std::size_t> partner(std::size_t at) const {
    return at < partners_.size() && partners_[at] != unpaired ? std::optional<std::size_t>(partners_[at])
                                                              : std::nullopt;
  }

  // The position after the token, or after all that it encloses if it opens a pair.
  std::size_t skip(std::size_t at) const { return std::max(at, partner(at).value_or(at)) + 1; }

  // Cuts a range at each separator that no pair encloses.
  std::vector<TokenRange> split(TokenRange range, std::string_view separator) const;

  const MacroTable& macros() const { return macros_; }
  const MacroEffects& macro_effects() const { return *macro_effects_; }

  // Whether a macro used at file scope could declare this name where we can't see it.
  bool may_be_declared_by_macro(std::string_view name) const;

  bool may_pack_structs() const { return may_pack_structs_; }

 private:
  static constexpr Token no_token{};
  static constexpr std::uint32_t unpaired = UINT32_MAX;

  void read(Lexer& lexer);
  void read_directive(std::span<const Token> directive);
  void mark_macros();
  void pair_brackets();
  void collect_words_of_file_scope_macros();

  std::vector<Lexer> lexers_;
  MacroTable macros_;
  std::optional<MacroEffects> macro_effects_;
  std::vector<Token> tokens_;
  std::vector<Effects> effects_;
  std::vector<std::uint32_t> partners_;
  Words file_scope_macro_words_;
  bool pastes_at_file_scope_ = false;
  bool may_pack_structs_ = false;
};

}  // namespace clmimic
