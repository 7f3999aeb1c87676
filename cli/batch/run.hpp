// One `clmimic run` of many, and what it printed.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "icd/file.hpp"
#include "icd/settings.hpp"

namespace clmimic {

// One of a run's streams. It goes to a file, so that its size costs no memory.
class Capture {
 public:
  [[nodiscard]] const File& file() const { return file_; }
  // What it had at the first call.
  [[nodiscard]] std::string_view text() const;

 private:
  File file_ = File::temporary();
  mutable std::optional<Mapping> mapping_;
  mutable std::uint64_t size_ = 0;
};

using Seconds = std::chrono::duration<double>;

struct Run {
  // Why the launcher ended it, or never began it.
  enum class Stop : std::uint8_t { none, hang, time_limit, output_limit, interrupt };

  [[nodiscard]] bool has_passed() const { return stop == Stop::none && status == 0; }
  // As in "0", "139 (SIGSEGV)" or "timed out".
  [[nodiscard]] std::string status_text() const;

  // What its environment has that the others' lack.
  std::vector<std::pair<Setting, std::string>> settings;
  // Whether it is known to be in a call that never returns. May be empty.
  std::function<bool()> is_hung;

  Capture out;
  Capture err;
  // That of `clmimic run`.
  int status = -1;
  Stop stop = Stop::none;
  Seconds duration{};
};

}  // namespace clmimic
