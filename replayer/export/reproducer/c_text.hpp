// Pieces of C. Text from a trace reaches a reproducer only through these.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "icd/call_table.hpp"

namespace clmimic::exporting {

// C with its numbers kept apart, so that statements which differ only in those can become a loop.
struct CText {
  // Stands in `pattern` for the next of `numbers`. It is in no string literal or comment.
  static constexpr char hole = '\x01';

  CText() = default;
  CText(std::string_view text) : pattern(text) {}
  CText(const char* text) : pattern(text) {}
  CText(std::string text) : pattern(std::move(text)) {}

  CText& operator<<(std::string_view text) {
    pattern += text;
    return *this;
  }
  CText& operator<<(const char* text) { return *this << std::string_view(text); }
  CText& operator<<(const std::string& text) { return *this << std::string_view(text); }
  CText& operator<<(const CText& more);
  CText& operator<<(Word number);

  // With the numbers in their places.
  [[nodiscard]] std::string text() const;

  std::string pattern;
  std::vector<std::int64_t> numbers;
};

template <typename... Parts>
CText c_text(const Parts&... parts) {
  CText text;
  (text << ... << parts);
  return text;
}

std::string string_literal(std::string_view text);
// For the rest of a line that starts with "//". Long text is cut short.
std::string comment_text(std::string_view text);
// Letters, digits and underscores, to follow a prefix.
std::string identifier_text(std::string_view text);

// By name only where every vendor's headers have it.
std::string constant_text(Word value);
std::string status_text(cl_int status);

// Indents each line, and breaks long ones after a comma.
std::string laid_out(std::string_view lines, std::size_t indent);

}  // namespace clmimic::exporting
