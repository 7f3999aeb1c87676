#include "cli/batch/text.hpp"

#include <cerrno>
#include <cstdio>
#include <deque>

#include "icd/argument_text.hpp"
#include "icd/report.hpp"

namespace clmimic {
namespace {

std::string shell_word(std::string_view word) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=@%:,./";
  if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) {
    return std::string(word);
  }
  // Only $'...' can spell a line break or a control character within one printable line.
  const auto is_control = [](unsigned char letter) { return letter < ' ' || letter == 0x7f; };
  const bool needs_escapes = std::ranges::any_of(word, is_control);
  std::string quoted = needs_escapes ? "$'" : "'";
  for (const unsigned char letter : word) {
    if (needs_escapes && (is_control(letter) || letter >= 0x80 || letter == '\'' || letter == '\\')) {
      quoted += fmt::format("\\{:03o}", letter);
    } else {
      quoted += letter == '\'' ? "'\\''" : std::string(1, static_cast<char>(letter));
    }
  }
  return quoted + "'";
}

}  // namespace

std::optional<std::string_view> take_line(std::string_view& text) {
  if (text.empty()) {
    return std::nullopt;
  }
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::string line_text(std::optional<std::string_view> line) { return line ? quoted_text(*line) : "nothing"; }

std::string excerpt(std::string_view text, bool must_be_printable) {
  constexpr std::size_t lines_at_each_end = 15;
  constexpr std::size_t longest_line = 400;
  std::deque<std::string_view> shown;
  std::uint64_t left_out = 0;
  while (const auto line = take_line(text)) {
    shown.push_back(line->substr(0, longest_line));
    if (shown.size() > 2 * lines_at_each_end) {
      shown.erase(shown.begin() + lines_at_each_end);
      ++left_out;
    }
  }
  const std::string gap = fmt::format("[{} left out]", counted(left_out, "line"));
  if (left_out != 0) {
    shown.insert(shown.begin() + lines_at_each_end, gap);
  }
  std::string lines;
  for (const std::string_view line : shown) {
    lines += fmt::format("    {}\n", must_be_printable ? printable(line) : line);
  }
  return lines;
}

std::string printable_streams(const Run& run) {
  std::string text;
  for (const auto& [name, capture] : {std::pair{"output", &run.out}, std::pair{"error", &run.err}}) {
    text += capture->text().empty() ? "" : fmt::format("standard {}:\n{}", name, excerpt(capture->text(), true));
  }
  return text;
}

std::string run_command_text(const std::vector<std::string>& options, const std::vector<std::string>& program) {
  std::string text = shell_word(program_invocation_name) + " run";
  for (const std::string& word : options) {
    text += " " + shell_word(word);
  }
  text += " --";
  for (const std::string& word : program) {
    text += " " + shell_word(word);
  }
  return text;
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw SystemFailure("cannot write to standard output", errno);
  }
}

}  // namespace clmimic
