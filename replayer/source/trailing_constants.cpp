#include "replayer/source/trailing_constants.hpp"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "icd/source/tokens.hpp"
#include "replayer/source/token_pasting.hpp"
#include "replayer/source/type_words.hpp"

namespace clmimic {
namespace {

constexpr std::size_t tail_length = 1024;

// A large source has every letter and digit as a token somewhere. With no limit, any random name would seem pasteable.
constexpr std::size_t max_pasted_pieces = 8;

// The last tokens of a source, which is too large to hold as tokens.
struct Tail {
  std::vector<Token> tokens;
  std::size_t tokens_before = 0;
  bool ends_inside_braces = false;
};

Tail read_tail(Lexer& lexer) {
  Tail tail;
  std::ptrdiff_t depth = 0;
  bool has_directives = false;
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    if (tail.tokens.size() == 8 * tail_length) {
      tail.tokens_before += tail.tokens.size() - tail_length;
      tail.tokens.erase(tail.tokens.begin(), tail.tokens.end() - tail_length);
    }
    tail.tokens.push_back(token);
    depth += static_cast<int>(token.is("{")) - static_cast<int>(token.is("}"));
    has_directives = has_directives || token.kind == TokenKind::directive_start;
  }
  // Directives make the count meaningless. But then too, a source that compiles ends at file scope.
  tail.ends_inside_braces = depth != 0 && !has_directives;
  return tail;
}

bool is_part_of_literal_value(const Token& token) {
  return token.kind == TokenKind::number || token.kind == TokenKind::literal || token.is("-") || token.is("+") ||
         token.is("{") || token.is("}") || token.is(",");
}

bool is_part_of_array_size(const Token& token) {
  return token.kind == TokenKind::number || token.is("[") || token.is("]");
}

bool is_type_word(const Token& token) { return is_integer_keyword(token.text) || arithmetic_type(token.text); }

bool is_specifier(const Token& token) {
  return is_type_word(token) || is_read_only_qualifier(token.text) || token.is("static") || token.is("volatile");
}

// A name or a closing parenthesis may be the end of a macro that defines a kernel.
bool may_end_declaration(const Token& token) {
  return token.is(";") || token.is("}") || token.is(")") || token.is_identifier() ||
         token.kind == TokenKind::directive_end;
}

// Removes the longest run of matching tokens from the end, and returns it.
std::span<const Token> take_last(std::span<const Token>& tokens, bool (*matches)(const Token&)) {
  std::size_t kept = tokens.size();
  while (kept > 0 && matches(tokens[kept - 1])) {
    --kept;
  }
  const auto taken = tokens.subspan(kept);
  tokens = tokens.first(kept);
  return taken;
}

bool take_last(std::span<const Token>& tokens, std::string_view text) {
  if (tokens.empty() || !tokens.back().is(text)) {
    return false;
  }
  tokens = tokens.first(tokens.size() - 1);
  return true;
}

struct Constant {
  std::string_view name;
  std::size_t start;  // In the tail.
};

std::optional<Constant> last_constant(std::span<const Token> tokens, bool starts_source) {
  if (!take_last(tokens, ";") || take_last(tokens, is_part_of_literal_value).empty() || !take_last(tokens, "=")) {
    return std::nullopt;
  }
  take_last(tokens, is_part_of_array_size);
  if (tokens.empty() || !tokens.back().is_identifier() || is_specifier(tokens.back())) {
    return std::nullopt;
  }
  const std::string_view name = tokens.back().text;
  take_last(tokens, name);
  const auto specifiers = take_last(tokens, is_specifier);
  const bool is_constant = std::ranges::any_of(specifiers, [](const Token& it) { return spells(it.text, "constant"); });
  const bool is_whole = tokens.empty() ? starts_source : may_end_declaration(tokens.back());
  if (!is_constant || !is_whole || std::ranges::none_of(specifiers, is_type_word)) {
    return std::nullopt;
  }
  return Constant{name, tokens.size()};
}

// Last first.
std::vector<Constant> trailing_constants(const Tail& tail) {
  std::vector<Constant> constants;
  std::span<const Token> tokens = tail.tokens;
  while (const auto constant = last_constant(tokens, tail.tokens_before == 0)) {
    constants.push_back(*constant);
    tokens = tokens.first(constant->start);
  }
  return constants;
}

// How the texts of a build could refer to some constants.
class Mentions {
 public:
  Mentions(std::span<const Constant> constants, std::span<const std::string_view> texts) {
    for (const Constant& constant : constants) {
      counts_[constant.name] = 0;
      shortest_name_ = std::min(shortest_name_, constant.name.size());
    }
    for (const std::string_view text : texts) {
      const Lexer& lexer = lexers_.emplace_back(text);
      may_paste_ = may_paste_ || lexer.contains("##") || lexer.contains("%:%:");
    }
    for (Lexer& lexer : lexers_) {
      read(lexer);
    }
  }

  bool is_used(std::string_view name) const {
    const auto is_available = [&](std::string_view word) { return words_.contains(word); };
    return counts_.at(name) > 1 || (pastes_ && may_be_pasted(name, max_pasted_pieces, is_available));
  }

 private:
  void read(Lexer& lexer) {
    for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
      pastes_ = pastes_ || token.is("##");
      if (may_paste_ && is_word(token)) {
        words_.insert(token.text);
      }
      if (token.text.size() >= shortest_name_) {
        if (const auto count = counts_.find(token.text); count != counts_.end()) {
          ++count->second;
        }
      }
    }
  }

  std::vector<Lexer> lexers_;
  std::unordered_map<std::string_view, std::size_t> counts_;
  std::size_t shortest_name_ = std::string_view::npos;
  Words words_;
  bool may_paste_ = false;  // Known before reading, so that most sources are spared collecting their words.
  bool pastes_ = false;
};

}  // namespace

std::optional<std::size_t> tokens_before_unused_constants(std::string_view source,
                                                          std::span<const std::string_view> others) {
  Lexer lexer(source);
  if (!lexer.contains("constant")) {
    return std::nullopt;
  }
  const Tail tail = read_tail(lexer);
  const std::vector<Constant> constants = trailing_constants(tail);
  if (constants.empty() || tail.ends_inside_braces) {
    return std::nullopt;
  }

  std::vector<std::string_view> texts(others.begin(), others.end());
  texts.push_back(source);
  const Mentions mentions(constants, texts);
  std::optional<std::size_t> kept;
  for (const Constant& constant : constants) {
    if (mentions.is_used(constant.name)) {
      break;
    }
    kept = tail.tokens_before + constant.start;
  }
  return kept;
}

}  // namespace clmimic
