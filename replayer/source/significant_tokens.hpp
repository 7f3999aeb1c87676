// The tokens of a text that decide what it means. Comparing sources and describing their difference both read these,
// so the two cannot disagree.

#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "icd/source/tokens.hpp"

namespace clmimic {

enum class TrailingConstants { keep, drop_unused };

// A token's `follows_space` is set only where it has a meaning: on the parenthesis of `#define F (x)`.
// An absolute header name becomes a placeholder.
class SignificantTokens {
 public:
  SignificantTokens(std::string_view text, TrailingConstants constants, std::span<const std::string_view> others = {});

  Token next();

  bool lines_matter() const { return lines_matter_; }

 private:
  Token read();
  void read_directive(const Token& start);
  void simplify_line_directive();

  Lexer lexer_;
  std::size_t tokens_left_ = std::numeric_limits<std::size_t>::max();
  bool lines_matter_;
  bool file_names_matter_;
  std::vector<Token> directive_;
  std::size_t directive_position_ = 0;
};

}  // namespace clmimic
