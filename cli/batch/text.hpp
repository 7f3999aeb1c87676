// Shows what runs printed, and how to repeat them.
#pragma once

#include "cli/batch/run.hpp"

namespace clmimic {

// Removes the first line, and returns it without its line break.
std::optional<std::string_view> take_line(std::string_view& text);
// In quotes, or "nothing" for the end of the output.
std::string line_text(std::optional<std::string_view> line);

// Its first and last lines, indented.
std::string excerpt(std::string_view text, bool must_be_printable = false);
// Those of both, under headings.
std::string printable_streams(const Run& run);

// For a shell: this launcher's `run`, with these options.
std::string run_command_text(const std::vector<std::string>& options, const std::vector<std::string>& program);

// To standard output, at once. Throws a Failure.
void print(std::string_view text);

}  // namespace clmimic
