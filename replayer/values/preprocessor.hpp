// The C preprocessor, over the texts that a trace holds. It never reads a file, and it reports no errors.
#pragma once

#include <deque>
#include <unordered_set>

#include "icd/source/includes.hpp"
#include "icd/source/macros.hpp"

namespace clmimic::values {

// Stands in the output for #pragma pack.
constexpr std::string_view packing_pragma = "#pack";

// It refers to the texts, and its tokens last as long as both it and they do.
class Preprocessor {
 public:
  Preprocessor(std::string_view source, std::span<const Header> headers, std::string_view options);

  // They stop short if the text expands to far more than its length.
  [[nodiscard]] std::vector<Token> take_tokens() { return std::move(output_); }

 private:
  using Tokens = std::vector<Token>;
  struct Branch {
    bool is_active;
    bool was_taken;
  };

  void read_file(std::string_view text, int depth);
  bool follow_conditional(const Tokens& directive, std::vector<Branch>& branches);
  bool holds(const Tokens& directive);
  void obey(const Tokens& directive, std::string_view text, int depth);
  void include(std::span<const Token> operand, int depth);

  void expand(std::span<const Token> input, Tokens& output, int depth);
  std::vector<Tokens> take_arguments(const Macro& macro, Tokens& stack);
  Tokens substitute(const Macro& macro, const std::vector<Tokens>& arguments, int depth);
  void paste(Token& left, const Token& right);
  bool spend(std::size_t work);

  std::span<const Header> headers_;
  std::deque<std::string> made_texts_;
  std::deque<Lexer> lexers_;
  std::unordered_map<std::string_view, Macro> macros_;
  std::unordered_set<std::string_view> expanding_;
  std::unordered_set<const char*> included_once_;
  // Code that has been read, and waits for the next change of a macro to be expanded.
  Tokens unexpanded_;
  Tokens output_;
  std::size_t budget_;
};

}  // namespace clmimic::values
