// Standard output, for reports of millions of lines.
#pragma once

#include <exception>
#include <string>

namespace clmimic::inspect {

// Whoever was reading the output has stopped, as `head` does. It is no failure.
struct ReaderHasGone : std::exception {};

class Output {
 public:
  void flush();
  void flush_if_full() {
    if (text.size() >= block_size) {
      flush();
    }
  }

  // What has yet to be written.
  std::string text;

 private:
  static constexpr std::size_t block_size = std::size_t{64} << 10U;
};

// A heading in the margin, and a line beside it. Later lines of the same heading have none.
void add_row(Output& out, std::string_view heading, std::string_view line);

// Quotes and backslashes stay as they are, since a compiler's log points at columns.
std::string printable_line(std::string_view line);

// Text from a trace that may have many lines, each with `indent` before it. It stops after `max_lines`.
void add_quoted_lines(std::string& out, std::string_view indent, std::string_view text, std::size_t max_lines);

}  // namespace clmimic::inspect
