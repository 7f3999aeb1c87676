#include "cli/escaped_output.hpp"

#include <unistd.h>

#include <fstream>

#include "icd/report.hpp"

namespace clmimic {

EscapedOutput::EscapedOutput() {
  if (isatty(STDOUT_FILENO) != 0) {
    collected_.emplace(File::temporary());
    terminal_ = dup(STDOUT_FILENO);
    dup2(collected_->descriptor(), STDOUT_FILENO);
  }
}

EscapedOutput::~EscapedOutput() {
  if (!collected_) {
    return;
  }
  dup2(terminal_, STDOUT_FILENO);
  close(terminal_);
  std::ifstream lines(collected_->path_for_others());
  for (std::string line; std::getline(lines, line);) {
    std::ignore = std::puts(printable(line).c_str());
  }
}

}  // namespace clmimic
