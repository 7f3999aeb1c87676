#include "replayer/source/canonical_text.hpp"

#include <cstdint>

#include "replayer/source/significant_tokens.hpp"

namespace clmimic {
namespace {

// No token holds a line ending, so one can mark what is not a token. It also closes a literal that nothing else does.
std::string spell(SignificantTokens tokens, std::size_t expected_size) {
  std::string text;
  text.reserve(expected_size);
  std::uint32_t line = 0;
  for (Token token = tokens.next(); token.kind != TokenKind::end; token = tokens.next()) {
    if (token.kind == TokenKind::directive_end) {
      text += "\n;";
      continue;
    }
    if (tokens.lines_matter() && token.line != line) {
      line = token.line;
      text += "\n@" + std::to_string(line) + ' ';
    }
    if (token.kind == TokenKind::directive_start) {
      text += '\n';
    } else if (token.follows_space) {
      text += ' ';
    }
    text += token.text;
    if (token.kind == TokenKind::literal) {
      text += '\n';
    }
    text += ' ';
  }
  return text;
}

}  // namespace

std::string canonical_source(std::string_view source, std::span<const std::string_view> others) {
  return spell(SignificantTokens(source, TrailingConstants::drop_unused, others), source.size());
}

std::string canonical_header(std::string_view header, std::span<const std::string_view> others) {
  return spell(SignificantTokens(header, TrailingConstants::keep, others), header.size());
}

}  // namespace clmimic
