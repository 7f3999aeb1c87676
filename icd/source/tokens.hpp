// Cuts OpenCL C text into preprocessing tokens, as Clang does, without expanding or evaluating anything.
// Any bytes are accepted. A byte-order mark, line splices, trigraphs and the kind of line ending leave no trace.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace clmimic {

enum class TokenKind : std::uint8_t {
  end,
  identifier,
  number,
  literal,          // A string or a character. One that is never closed runs to the end of its line.
  header_name,      // "name" or <name>, directly after #include.
  punctuator,       // Also any stray byte. A digraph has the text of what it stands for.
  directive_start,  // The '#' that opens a directive.
  directive_end,    // Has no text, and comes even if the last line has no line ending.
};

struct Token {
  std::string_view text;
  std::uint32_t line = 0;  // Counts from 1 in the original text, whatever #line says.
  TokenKind kind = TokenKind::end;
  bool follows_space = false;  // Comments count as space.

  bool is(std::string_view spelling) const { return text == spelling; }
  bool is_identifier() const { return kind == TokenKind::identifier; }
};

// Tokens are valid while both the lexer (moved or not) and the text that it was given live.
class Lexer {
 public:
  explicit Lexer(std::string_view text);
  Lexer(Lexer&&) = default;
  Lexer& operator=(Lexer&&) = default;

  // After the last token, returns TokenKind::end for ever.
  Token next();

  // Call after a directive_start. Consumes the directive's end, but leaves it out of the result.
  std::vector<Token> rest_of_directive();

  // Where the token that `next` returned last begins and ends, in the bytes that the lexer was given.
  std::size_t token_begin() const { return original_offset(token_start_); }
  std::size_t token_end() const { return original_offset(position_); }

  // Whether the characters occur anywhere, comments included. Far cheaper than reading the tokens.
  bool contains(std::string_view characters) const { return text_.find(characters) != std::string_view::npos; }

 private:
  enum class Place : std::uint8_t { line_start, code, directive_name, include_operand, directive };

  void clean();
  void skip_space();
  void skip_block_comment();
  TokenKind scan_token();
  void scan_number();
  void scan_literal();
  bool scan_header_name();
  void advance_place(Token& token);
  std::uint32_t current_line();
  std::size_t original_offset(std::size_t position) const;
  char peek(std::size_t ahead) const { return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0'; }

  std::string_view text_;
  std::vector<char> cleaned_;         // Backs text_ if the original needed changes.
  std::vector<std::size_t> splices_;  // Where in text_ a line ending was removed.
  std::size_t splices_passed_ = 0;
  // From each of these places in text_ on, so many bytes of the original have been left out.
  std::vector<std::pair<std::size_t, std::size_t>> omissions_;
  std::size_t token_start_ = 0;
  std::size_t position_ = 0;
  std::uint32_t line_ = 1;
  Place place_ = Place::line_start;
};

// Whether a directive of this name reads a file.
bool is_include_directive(std::string_view name);

}  // namespace clmimic
