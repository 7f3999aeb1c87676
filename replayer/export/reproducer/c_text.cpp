#include "replayer/export/reproducer/c_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "icd/constants.hpp"

namespace clmimic::exporting {
namespace {

// Leaves a loop's arithmetic far from overflow.
constexpr Word max_hole = Word{1} << 48U;
constexpr std::size_t line_width = 120;

bool is_plain(char letter) { return letter >= ' ' && letter <= '~'; }

// Where to end a line of code that may be `width` long. Never inside a string literal or a comment.
std::size_t break_in(std::string_view line, std::size_t width) {
  std::size_t last_break = line.size();
  bool is_in_string = false;
  for (std::size_t at = 0; line.size() > width && at + 1 < line.size(); ++at) {
    if (at >= width && last_break != line.size()) {
      return last_break;
    }
    if (line[at] == '\\') {
      ++at;
    } else if (line[at] == '"') {
      is_in_string = !is_in_string;
    } else if (!is_in_string && line.substr(at, 2) == "//") {
      break;
    } else if (!is_in_string && line.substr(at, 2) == ", ") {
      last_break = at + 1;
    }
  }
  return line.size();
}

}  // namespace

CText& CText::operator<<(const CText& more) {
  pattern += more.pattern;
  numbers.insert(numbers.end(), more.numbers.begin(), more.numbers.end());
  return *this;
}

CText& CText::operator<<(Word number) {
  if (number > max_hole) {
    return *this << fmt::format("{:#x}", number);
  }
  pattern += hole;
  numbers.push_back(static_cast<std::int64_t>(number));
  return *this;
}

std::string CText::text() const {
  std::string text;
  std::string_view rest = pattern;
  for (const std::int64_t number : numbers) {
    const std::size_t next = rest.find(hole);
    text.append(rest.substr(0, next)).append(fmt::format_int(number).c_str());
    rest.remove_prefix(next + 1);
  }
  return text.append(rest);
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    if (letter == '\n') {
      literal += "\\n";
    } else if (!is_plain(letter)) {
      // An octal escape ends after three digits, while a hexadecimal one would swallow what follows.
      literal += fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
    } else {
      const bool could_be_trigraph = letter == '?' && literal.back() == '?';
      literal.append(letter == '"' || letter == '\\' || could_be_trigraph ? "\\" : "").push_back(letter);
    }
  }
  return literal + '"';
}

// A backslash or the trigraph for one would join the next line to the comment.
std::string comment_text(std::string_view text) {
  constexpr std::size_t max_size = 200;
  std::string comment;
  for (const char letter : text.substr(0, max_size)) {
    const bool could_be_trigraph = letter == '?' && comment.ends_with('?');
    comment += is_plain(letter) && letter != '\\' && !could_be_trigraph ? letter : '_';
  }
  return text.size() > max_size ? comment + "..." : comment;
}

std::string identifier_text(std::string_view text) {
  constexpr std::size_t max_size = 40;
  std::string identifier(text.substr(0, max_size));
  std::ranges::replace_if(identifier, [](char letter) { return !is_plain(letter) || std::isalnum(letter) == 0; }, '_');
  return identifier;
}

std::string constant_text(Word value) {
  const bool is_core = value >= CL_DEVICE_TYPE && value <= CL_PROFILING_COMMAND_COMPLETE;
  return is_core ? constant_name(value) : value == 0 ? "0" : fmt::format("{:#x}", value);
}

std::string status_text(cl_int status) {
  return status >= CL_MAX_SIZE_RESTRICTION_EXCEEDED ? error_name(status) : std::to_string(status);
}

std::string laid_out(std::string_view lines, std::size_t indent) {
  constexpr std::size_t continuation = 4;
  std::string text;
  while (!lines.empty()) {
    std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
    if (line.find_first_not_of(' ') == std::string_view::npos) {
      text += text.ends_with("{\n") ? "" : "\n";
      continue;
    }
    const std::size_t hanging = indent + line.find_first_not_of(' ') + continuation;
    for (std::size_t lead = indent; !line.empty(); lead = hanging) {
      const std::size_t end = break_in(line, line_width - lead);
      text.append(lead, ' ').append(line.substr(0, end)).append(end < line.size() ? "\n" : "");
      line.remove_prefix(std::min(end + 1, line.size()));
    }
    text += '\n';
  }
  return text;
}

}  // namespace clmimic::exporting
