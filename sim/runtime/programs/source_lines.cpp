#include "sim/runtime/programs/source_lines.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "icd/report.hpp"
#include "sim/runtime/programs/compiler.hpp"

namespace clmimic::sim {
namespace {

// Generated sources can be all on one line.
constexpr std::size_t longest_quote = 160;

bool skip(std::string_view& rest, std::string_view word) {
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
  const bool is_there = rest.starts_with(word);
  rest.remove_prefix(is_there ? word.size() : 0);
  return is_there;
}

// Where the compiler takes a line to be.
struct Position {
  std::string_view file;
  std::uint32_t line = 1;

  void move_past(std::string_view text) {
    ++line;
    if (!skip(text, "#")) {
      return;
    }
    skip(text, "line");
    skip(text, "");
    const auto [end, error] = std::from_chars(text.begin(), text.end(), line);
    text.remove_prefix(end - text.begin());
    if (error == std::errc() && skip(text, "\"")) {
      file = text.substr(0, text.find('"'));
    }
  }
};

bool is_same_path(std::string_view one, std::string_view other) {
  return std::filesystem::path(one).lexically_normal() == std::filesystem::path(other).lexically_normal();
}

// The last that has the number: a bare `#line 1` parts a prelude from the text that its author cares about.
std::optional<std::string> find_line(const SourceFile& source, const Position& wanted) {
  std::optional<std::string> found;
  Position position{source.name};
  for (std::string_view rest = source.text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (position.line == wanted.line && is_same_path(position.file, wanted.file)) {
      found = line.substr(0, line.find('\r'));
    }
    position.move_past(line);
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return found;
}

std::optional<std::string> find_line(const ProgramInfo& program, const Position& wanted) {
  for (const SourceFile& source : program.sources) {
    if (std::optional<std::string> line = find_line(source, wanted)) {
      return line;
    }
  }
  return find_line(SourceFile{std::string(wanted.file), find_file(std::string(wanted.file)).text}, wanted);
}

std::string quote(std::string line, std::size_t column) {
  std::ranges::replace(line, '\t', ' ');
  if (line.size() <= longest_quote) {
    return printable(line);
  }
  const std::size_t start = std::min(column - std::min(column, longest_quote / 2), line.size() - longest_quote);
  return fmt::format("{}{}{}", start == 0 ? "" : "...", printable(line.substr(start, longest_quote)),
                     start + longest_quote == line.size() ? "" : "...");
}

}  // namespace

SourceLine source_line_in(const ProgramInfo& program, std::string_view file, std::uint32_t line, std::uint32_t column) {
  std::optional<std::string> text = line != 0 ? find_line(program, {file, line}) : std::nullopt;
  return {printable(file), line, column, text ? quote(std::move(*text), column) : ""};
}

}  // namespace clmimic::sim
