#include <algorithm>
#include <string>

#include "replayer/source/canonical_text.hpp"
#include "replayer/source/significant_tokens.hpp"

namespace clmimic {
namespace {

constexpr std::size_t context_tokens = 5;
constexpr std::size_t longest_token_shown = 40;

// Reads two sources in step, up to the first pair of tokens that differ.
struct Comparison {
  Comparison(std::string_view recorded_text, std::string_view live_text)
      : recorded_tokens(recorded_text, TrailingConstants::drop_unused),
        live_tokens(live_text, TrailingConstants::drop_unused) {
    for (;; ++common) {
      recorded = recorded_tokens.next();
      live = live_tokens.next();
      if (live.kind == TokenKind::end || !same_spelling() || live.follows_space != recorded.follows_space || moved()) {
        break;
      }
    }
  }

  bool same_spelling() const { return live.kind == recorded.kind && live.text == recorded.text; }

  bool moved() const {
    return live_tokens.lines_matter() && recorded_tokens.lines_matter() && live.line != recorded.line &&
           !live.text.empty();
  }

  SignificantTokens recorded_tokens;
  SignificantTokens live_tokens;
  Token recorded;
  Token live;
  std::size_t common = 0;
};

// A trace is untrusted, so its bytes must not reach a terminal as control codes.
std::string printable(std::string_view text) {
  std::string shown(text.substr(0, longest_token_shown));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return text.size() > longest_token_shown ? shown + "..." : shown;
}

std::string name_of(const Token& token) {
  switch (token.kind) {
    case TokenKind::end:
      return "the end of the source";
    case TokenKind::directive_end:
      return "the end of the directive";
    case TokenKind::directive_start:
      return "a directive";
    default:
      return (token.follows_space ? "' " : "'") + printable(token.text) + "'";
  }
}

// A few tokens on either side of the significant token at `index`, since its line may be megabytes long.
std::string excerpt(std::string_view text, std::size_t index, std::uint32_t line) {
  std::size_t index_in_line = 0;
  SignificantTokens significant(text, TrailingConstants::keep);
  for (std::size_t at = 0; at < index; ++at) {
    index_in_line += significant.next().line == line ? 1 : 0;
  }

  std::string shown = index_in_line > context_tokens ? "..." : "";
  Lexer lexer(text);
  std::size_t at = 0;
  for (Token token = lexer.next(); token.kind != TokenKind::end && token.line <= line; token = lexer.next()) {
    if (token.line < line || token.text.empty() || at++ + context_tokens < index_in_line) {
      continue;
    }
    if (at > index_in_line + context_tokens + 1) {
      return shown + " ...";
    }
    shown += (token.follows_space && !shown.empty() ? " " : "") + printable(token.text);
  }
  return shown;
}

}  // namespace

std::string describe_source_difference(std::string_view recorded, std::string_view live) {
  const Comparison first(recorded, live);
  const bool live_ended = first.live.kind == TokenKind::end;
  const bool recorded_ended = first.recorded.kind == TokenKind::end;
  if (live_ended && recorded_ended) {
    return {};
  }
  const std::uint32_t line = live_ended ? first.recorded.line : first.live.line;
  const std::string start = "line " + std::to_string(line) + ": " + name_of(first.live);
  const std::string recorded_line = "line " + std::to_string(first.recorded.line);
  if (first.same_spelling() && first.moved()) {
    return start + " is on " + recorded_line + " in the recording, and the source uses __LINE__";
  }

  std::string text = start + " here, " + name_of(first.recorded) + " in the recording";
  if (!recorded_ended && first.recorded.line != line) {
    text += " (its " + recorded_line + ")";
  }
  if (!live_ended && !recorded_ended) {
    text += "\n`" + excerpt(live, first.common, first.live.line) + "` was `" +
            excerpt(recorded, first.common, first.recorded.line) + "`";
  }
  return text;
}

std::size_t common_token_prefix(std::string_view recorded, std::string_view live) {
  return Comparison(recorded, live).common;
}

}  // namespace clmimic
