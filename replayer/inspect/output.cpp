#include "replayer/inspect/output.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "icd/report.hpp"

namespace clmimic::inspect {

std::string printable_line(std::string_view line) {
  std::string shown;
  while (!line.empty()) {
    const std::size_t plain = std::min(line.find_first_of("\"\\\t"), line.size());
    shown.append(printable(line.substr(0, plain))).append(line.substr(plain, 1));
    line.remove_prefix(std::min(plain + 1, line.size()));
  }
  return shown;
}

void Output::flush() {
  for (std::string_view rest = text; !rest.empty();) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(STDOUT_FILENO, rest.data(), rest.size()));
    if (written < 0 && errno == EPIPE) {
      throw ReaderHasGone();
    }
    if (written < 0) {
      throw SystemFailure("cannot write the output", errno);
    }
    rest.remove_prefix(written);
  }
  text.clear();
}

void add_row(Output& out, std::string_view heading, std::string_view line) {
  fmt::format_to(std::back_inserter(out.text), "{:<15}{}\n", heading, line);
  out.flush_if_full();
}

void add_quoted_lines(std::string& out, std::string_view indent, std::string_view text, std::size_t max_lines) {
  text = text.substr(0, text.find_last_not_of(" \r\n") + 1);
  for (std::size_t shown = 0; !text.empty(); ++shown) {
    if (shown == max_lines) {
      out.append(indent).append("...\n");
      return;
    }
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line.remove_suffix(line.ends_with('\r') ? 1 : 0);
    out.append(indent).append(printable_line(line)).push_back('\n');
  }
}

}  // namespace clmimic::inspect
