#include "replayer/source/significant_tokens.hpp"

#include <algorithm>
#include <initializer_list>

#include "replayer/source/trailing_constants.hpp"

namespace clmimic {
namespace {

bool uses_any(std::string_view text, std::initializer_list<std::string_view> names) {
  Lexer lexer(text);
  if (std::ranges::none_of(names, [&](std::string_view name) { return lexer.contains(name); })) {
    return false;
  }
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    if (std::ranges::find(names, token.text) != names.end()) {
      return true;
    }
  }
  return false;
}

bool build_uses_any(std::string_view text, std::span<const std::string_view> others,
                    std::initializer_list<std::string_view> names) {
  return uses_any(text, names) || std::ranges::any_of(others, [&](auto other) { return uses_any(other, names); });
}

// Even the file name of an absolute path may be temporary. Headers are compared by content and order instead.
void simplify_header_name(Token& token) {
  if (token.text[1] == '/') {
    token.text = "</absolute path>";
  }
}

}  // namespace

SignificantTokens::SignificantTokens(std::string_view text, TrailingConstants constants,
                                     std::span<const std::string_view> others)
    : lexer_(text),
      lines_matter_(build_uses_any(text, others, {"__LINE__", "__builtin_LINE"})),
      file_names_matter_(build_uses_any(text, others, {"__FILE__", "__FILE_NAME__", "__builtin_FILE"})) {
  if (constants == TrailingConstants::drop_unused) {
    tokens_left_ = tokens_before_unused_constants(text, others).value_or(tokens_left_);
  }
}

Token SignificantTokens::next() {
  while (directive_position_ == directive_.size()) {
    Token token = read();
    token.follows_space = false;
    if (token.kind != TokenKind::directive_start) {
      return token;
    }
    read_directive(token);
  }
  return directive_[directive_position_++];
}

Token SignificantTokens::read() {
  if (tokens_left_ == 0) {
    return {};
  }
  --tokens_left_;
  return lexer_.next();
}

void SignificantTokens::read_directive(const Token& start) {
  directive_ = {start};
  directive_position_ = 0;
  do {
    Token token = read();
    token.follows_space = token.follows_space && directive_.size() == 3 && directive_[1].is("define") && token.is("(");
    directive_.push_back(token);
  } while (!directive_.back().text.empty());

  if (directive_[1].is("line") || directive_[1].kind == TokenKind::number) {
    simplify_line_directive();
  } else if (directive_.size() > 2 && directive_[2].kind == TokenKind::header_name) {
    simplify_header_name(directive_[2]);
  }
}

// Takes both `#line 1 "file"` and the `# 1 "file"` that a preprocessor leaves.
void SignificantTokens::simplify_line_directive() {
  if (!lines_matter_ && !file_names_matter_) {
    directive_.clear();
    return;
  }
  std::erase_if(directive_, [&](const Token& token) {
    return (token.kind == TokenKind::number && !lines_matter_) ||
           (token.kind == TokenKind::literal && !file_names_matter_);
  });
}

}  // namespace clmimic
