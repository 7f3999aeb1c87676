#include "replayer/sealing/outline.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "icd/report.hpp"

namespace clmimic::sealing {
namespace {

using Kind = Mark::Kind;

// A token takes 24 bytes, and may be one byte of source.
constexpr std::size_t max_tokens_in_directive = std::size_t{1} << 22U;

std::optional<Kind> kind_of(const std::vector<Token>& tokens) {
  static constexpr auto kinds = std::to_array<std::pair<std::string_view, Kind>>({
      {"include", Kind::include},
      {"include_next", Kind::include_next},
      {"import", Kind::import},
      {"if", Kind::open_conditional},
      {"ifdef", Kind::open_conditional},
      {"ifndef", Kind::open_conditional},
      {"elif", Kind::next_branch},
      {"elifdef", Kind::next_branch},
      {"elifndef", Kind::next_branch},
      {"else", Kind::next_branch},
      {"endif", Kind::close_conditional},
      {"define", Kind::define},
      {"undef", Kind::undefine},
      {"line", Kind::line},
  });
  if (tokens.size() > 1 && tokens[0].is("pragma") && tokens[1].is("once")) {
    return Kind::pragma_once;
  }
  if (tokens[0].kind == TokenKind::number) {
    return Kind::line;
  }
  const auto* found = std::ranges::find(kinds, tokens[0].text, &std::pair<std::string_view, Kind>::first);
  const bool lacks_macro = found != kinds.end() && (found->second == Kind::define || found->second == Kind::undefine) &&
                           (tokens.size() < 2 || !tokens[1].is_identifier());
  return found == kinds.end() || lacks_macro ? std::nullopt : std::optional(found->second);
}

// The G of `ifndef G`, `if !defined G` or `if !defined(G)`.
std::string_view macro_tested_for_absence(const std::vector<Token>& tokens) {
  if (tokens.size() == 2 && tokens[0].is("ifndef")) {
    return tokens[1].text;
  }
  if (tokens.size() < 4 || !tokens[0].is("if") || !tokens[1].is("!") || !tokens[2].is("defined")) {
    return {};
  }
  return tokens.size() == 4 ? tokens[3].text : tokens.size() == 6 && tokens[3].is("(") ? tokens[4].text : "";
}

class OutlineReader {
 public:
  OutlineReader(Lexer& lexer, MacroTable& macros) : lexer_(lexer), macros_(macros) {}

  Outline run() && {
    for (Token token = lexer_.next(); token.kind != TokenKind::end; token = lexer_.next()) {
      if (token.kind == TokenKind::directive_start) {
        read_directive();
      } else {
        has_unguarded_part_ = has_unguarded_part_ || depth_ == 0;
      }
    }
    if (has_unguarded_part_ || depth_ != 0 || !defines_guard_first()) {
      outline_.guard = {};
    }
    return std::move(outline_);
  }

 private:
  void read_directive() {
    const std::size_t begin = lexer_.token_begin();
    const std::size_t earlier_marks = outline_.marks.size();
    std::vector<Token> tokens;
    const std::uint32_t last_line = read_tokens(tokens);
    const std::optional<Kind> kind = tokens.empty() ? std::nullopt : kind_of(tokens);
    follow_guard(kind, tokens);
    if (!kind) {
      return;
    }
    Mark mark{*kind, begin, lexer_.token_end(), last_line + 1, {}};
    const auto operand = std::span(tokens).subspan(tokens[0].is_identifier() ? 1 : 0);
    if (mark.includes() || kind == Kind::line) {
      mark.operand.assign(operand.begin(), operand.end());
    } else if (kind == Kind::define || kind == Kind::undefine) {
      mark.operand = {operand.front()};
    }
    if (kind == Kind::define) {
      macros_.define(operand);
      mark.definition = macros_.definitions(operand.front().text).size();
    }
    if (*kind <= Kind::pragma_once) {
      outline_.marks.resize(earlier_marks);
    }
    outline_.marks.push_back(std::move(mark));
  }

  // Marks each __has_include of a plain name on the way. Returns the directive's last line.
  std::uint32_t read_tokens(std::vector<Token>& tokens) {
    std::optional<std::size_t> probe;  // Its place among the tokens.
    std::size_t probe_begin = 0;
    for (Token token = lexer_.next();; token = lexer_.next()) {
      if (token.text.empty()) {
        return token.line;
      }
      if (token.is("__has_include") || token.is("__has_include_next")) {
        probe = tokens.size();
        probe_begin = lexer_.token_begin();
      } else if (probe && token.is(")")) {
        const auto inside = std::span(tokens).subspan(*std::exchange(probe, std::nullopt) + 1);
        if (inside.size() > 1 && inside[0].is("(") && (inside[1].is("<") || inside[1].kind == TokenKind::literal)) {
          outline_.marks.push_back(
              {Kind::has_include, probe_begin, lexer_.token_end(), 0, {inside.begin() + 1, inside.end()}});
        }
      }
      if (tokens.size() == max_tokens_in_directive) {
        throw Failure(fmt::format("a directive in the trace has more than {}", counted(tokens.size(), "token")));
      }
      tokens.push_back(token);
    }
  }

  void follow_guard(std::optional<Kind> kind, const std::vector<Token>& tokens) {
    const bool is_first = !has_conditional_;
    if (kind == Kind::open_conditional && depth_ == 0 && is_first) {
      outline_.guard = macro_tested_for_absence(tokens);
      outline_.guard_mark = outline_.marks.size();
    } else if ((depth_ == 0 && !(is_first && kind == Kind::pragma_once)) ||
               (depth_ == 1 && kind == Kind::next_branch)) {
      has_unguarded_part_ = true;
    }
    if (kind == Kind::open_conditional) {
      ++depth_;
      has_conditional_ = true;
    } else if (kind == Kind::close_conditional && depth_ != 0) {
      --depth_;
    }
  }

  [[nodiscard]] bool defines_guard_first() const {
    const auto marks = std::span(outline_.marks).subspan(outline_.guard_mark);
    return marks.size() > 2 && marks[1].kind == Kind::define && marks[1].operand.front().is(outline_.guard);
  }

  Lexer& lexer_;
  MacroTable& macros_;
  Outline outline_;
  std::size_t depth_ = 0;
  bool has_conditional_ = false;
  bool has_unguarded_part_ = false;
};

}  // namespace

Outline read_outline(Lexer& lexer, MacroTable& macros) { return OutlineReader(lexer, macros).run(); }

}  // namespace clmimic::sealing
