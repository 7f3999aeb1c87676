// Keeps what a real driver prints for a stranger's kernels from acting on the terminal.
#pragma once

#include <optional>

#include "icd/file.hpp"

namespace clmimic {

// If standard output is a terminal, it is collected while this lives, and then printed with control characters spelt
// out.
class EscapedOutput {
 public:
  EscapedOutput();
  EscapedOutput(const EscapedOutput&) = delete;
  EscapedOutput& operator=(const EscapedOutput&) = delete;
  ~EscapedOutput();

 private:
  std::optional<File> collected_;
  int terminal_ = -1;
};

}  // namespace clmimic
