#include "icd/source/tokens.hpp"

#include <algorithm>
#include <array>

namespace clmimic {
namespace {

constexpr std::size_t not_found = std::string_view::npos;

constexpr bool is_digit(int c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == '\0'; }

// Bytes above ASCII are parts of UTF-8 identifiers.
constexpr std::array<bool, 256> word_characters = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c < 256; ++c) {
    table[c] = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' || c >= 0x80;
  }
  return table;
}();

bool is_word_character(char c) { return word_characters[static_cast<unsigned char>(c)]; }

// The character that `text` opens with once a trigraph is replaced, and the bytes that spell it.
struct Character {
  char value;
  std::size_t length;
};

Character first_character(std::string_view text) {
  constexpr std::string_view trigraph_ends = "=/'()!<>-";
  constexpr std::string_view trigraph_meanings = "#\\^[]|{}~";
  if (text[0] == '\r') {
    return {'\n', text.starts_with("\r\n") ? 2U : 1U};
  }
  if (text.size() >= 3 && text.starts_with("??")) {
    if (const std::size_t index = trigraph_ends.find(text[2]); index != not_found) {
      return {trigraph_meanings[index], 3};
    }
  }
  return {text[0], 1};
}

// The bytes after a backslash that make it a line splice, or 0. Compilers allow blanks before the line ending.
std::size_t splice_length(std::string_view text) {
  const std::size_t blanks = text.find_first_not_of(" \t\f\v");
  if (blanks == not_found) {
    return 0;
  }
  const Character ending = first_character(text.substr(blanks));
  return ending.value == '\n' ? blanks + ending.length : 0;
}

bool needs_cleaning(std::string_view text) {
  for (std::size_t at = text.find('\\'); at != not_found; at = text.find('\\', at + 1)) {
    if (splice_length(text.substr(at + 1)) != 0) {
      return true;
    }
  }
  return text.find('\r') != not_found || text.find("??") != not_found;
}

bool is_two_character_punctuator(char first, char second) {
  switch (first) {
    case '<':
      return second == '<' || second == '=' || second == ':' || second == '%';
    case '-':
      return second == '-' || second == '=' || second == '>';
    case '>':
    case '+':
    case '&':
    case '|':
    case '^':
      return second == first || second == '=';
    case '*':
    case '/':
    case '!':
    case '=':
      return second == '=';
    case '%':
      return second == '=' || second == '>' || second == ':';
    case ':':
      return second == '>' || second == ':';
    case '#':
      return second == '#';
    default:
      return false;
  }
}

std::size_t punctuator_length(std::string_view text) {
  if (text.size() < 2 || !is_two_character_punctuator(text[0], text[1])) {
    return text[0] == '.' && text.starts_with("...") ? 3 : 1;
  }
  if (text.starts_with("%:%:")) {
    return 4;
  }
  return text.starts_with("<<=") || text.starts_with(">>=") ? 3 : 2;
}

std::string_view without_digraph(std::string_view punctuator) {
  constexpr std::array<std::array<std::string_view, 2>, 6> digraphs = {
      {{"<:", "["}, {":>", "]"}, {"<%", "{"}, {"%>", "}"}, {"%:", "#"}, {"%:%:", "##"}}};
  for (const auto& [digraph, meaning] : digraphs) {
    if (punctuator[0] == digraph[0] && punctuator == digraph) {
      return meaning;
    }
  }
  return punctuator;
}

}  // namespace

bool is_include_directive(std::string_view name) {
  return name == "include" || name == "include_next" || name == "import";
}

Lexer::Lexer(std::string_view text) : text_(text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text_.starts_with(byte_order_mark)) {
    text_.remove_prefix(byte_order_mark.size());
    omissions_.emplace_back(0, byte_order_mark.size());
  }
  if (needs_cleaning(text_)) {
    clean();
  }
}

// A splice may fall inside any token, so removing them first keeps every token one run of bytes.
void Lexer::clean() {
  cleaned_.reserve(text_.size());
  const std::size_t original_size = original_offset(text_.size());
  std::string_view rest = text_;
  while (true) {
    const auto special = std::ranges::find_if(rest, [](char c) { return c == '\\' || c == '\r' || c == '?'; });
    cleaned_.insert(cleaned_.end(), rest.begin(), special);
    rest = {special, rest.end()};
    if (rest.empty()) {
      break;
    }
    const Character character = first_character(rest);
    rest.remove_prefix(character.length);
    if (const std::size_t splice = character.value == '\\' ? splice_length(rest) : 0; splice != 0) {
      splices_.push_back(cleaned_.size());
      rest.remove_prefix(splice);
    } else {
      cleaned_.push_back(character.value);
    }
    const std::size_t omitted = original_size - rest.size() - cleaned_.size();
    if (omissions_.empty() || omissions_.back().second != omitted) {
      omissions_.emplace_back(cleaned_.size(), omitted);
    }
  }
  text_ = {cleaned_.data(), cleaned_.size()};
}

Token Lexer::next() {
  const std::size_t previous_end = position_;
  skip_space();
  const std::size_t start = position_;
  token_start_ = start;
  Token token{.text = {}, .line = current_line(), .kind = TokenKind::end, .follows_space = start != previous_end};
  if (start == text_.size() || text_[start] == '\n') {
    if (place_ > Place::code) {
      token.kind = TokenKind::directive_end;
      place_ = Place::code;
    }
    return token;
  }
  token.kind = scan_token();
  token.text = {text_.data() + start, position_ - start};
  if (token.kind == TokenKind::punctuator && token.text.size() > 1) {
    token.text = without_digraph(token.text);
  }
  if (place_ != Place::code) {
    advance_place(token);
  }
  return token;
}

std::vector<Token> Lexer::rest_of_directive() {
  std::vector<Token> tokens;
  for (Token token = next(); !token.text.empty(); token = next()) {
    tokens.push_back(token);
  }
  return tokens;
}

// Stops at the line ending that closes a directive.
void Lexer::skip_space() {
  while (position_ < text_.size()) {
    const char c = text_[position_];
    if (is_blank(c)) {
      ++position_;
    } else if (c == '\n' && place_ <= Place::code) {
      ++position_;
      ++line_;
      place_ = Place::line_start;
    } else if (c == '/' && peek(1) == '/') {
      position_ = std::min(text_.find('\n', position_), text_.size());
    } else if (c == '/' && peek(1) == '*') {
      skip_block_comment();
    } else {
      return;
    }
  }
}

void Lexer::skip_block_comment() {
  const std::size_t close = text_.find("*/", position_ + 2);
  const std::size_t end = close == not_found ? text_.size() : close + 2;
  line_ += static_cast<std::uint32_t>(std::ranges::count(text_.substr(position_, end - position_), '\n'));
  position_ = end;
}

TokenKind Lexer::scan_token() {
  const char first = text_[position_];
  if (is_digit(first) || (first == '.' && is_digit(peek(1)))) {
    scan_number();
    return TokenKind::number;
  }
  if (is_word_character(first)) {
    std::size_t end = position_ + 1;
    while (end < text_.size() && is_word_character(text_[end])) {
      ++end;
    }
    position_ = end;
    return TokenKind::identifier;
  }
  if (place_ == Place::include_operand && scan_header_name()) {
    return TokenKind::header_name;
  }
  if (first == '"' || first == '\'') {
    scan_literal();
    return TokenKind::literal;
  }
  position_ += punctuator_length(text_.substr(position_));
  return TokenKind::punctuator;
}

void Lexer::scan_number() {
  for (++position_; position_ < text_.size(); ++position_) {
    const char c = text_[position_];
    const char before = text_[position_ - 1];
    const bool is_exponent_sign =
        (c == '+' || c == '-') && (before == 'e' || before == 'E' || before == 'p' || before == 'P');
    if (!is_word_character(c) && c != '.' && !is_exponent_sign) {
      return;
    }
  }
}

void Lexer::scan_literal() {
  const char quote = text_[position_++];
  bool escaped = false;
  while (position_ < text_.size() && text_[position_] != '\n') {
    const char c = text_[position_++];
    if (c == quote && !escaped) {
      return;
    }
    escaped = c == '\\' && !escaped;
  }
}

bool Lexer::scan_header_name() {
  const char open = text_[position_];
  if (open != '"' && open != '<') {
    return false;
  }
  const std::size_t close = text_.find_first_of(open == '<' ? ">\n" : "\"\n", position_ + 1);
  if (close == not_found || text_[close] == '\n') {
    return false;
  }
  position_ = close + 1;
  return true;
}

void Lexer::advance_place(Token& token) {
  if (place_ == Place::line_start && token.is("#")) {
    token.kind = TokenKind::directive_start;
    place_ = Place::directive_name;
  } else if (place_ == Place::line_start) {
    place_ = Place::code;
  } else if (place_ == Place::directive_name && is_include_directive(token.text)) {
    place_ = Place::include_operand;
  } else {
    place_ = Place::directive;
  }
}

std::size_t Lexer::original_offset(std::size_t position) const {
  const auto later = std::ranges::upper_bound(omissions_, position, {}, &std::pair<std::size_t, std::size_t>::first);
  return position + (later == omissions_.begin() ? 0 : std::prev(later)->second);
}

std::uint32_t Lexer::current_line() {
  while (splices_passed_ < splices_.size() && splices_[splices_passed_] <= position_) {
    ++splices_passed_;
    ++line_;
  }
  return line_;
}

}  // namespace clmimic
