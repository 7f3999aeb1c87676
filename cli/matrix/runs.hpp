// Runs one program under several profiles, a few at a time, and keeps what each run printed and was answered.
#pragma once

#include <chrono>
#include <deque>

#include "icd/journal.hpp"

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

struct Run {
  // Why the launcher ended it, or never began it.
  enum class Stop : std::uint8_t { none, hang, time_limit, output_limit, interrupt };

  explicit Run(std::string name) : profile(std::move(name)) {}

  [[nodiscard]] bool has_passed() const { return stop == Stop::none && status == 0; }

  std::string profile;
  Journal journal;
  Capture out;
  Capture err;
  // That of `clmimic run`.
  int status = -1;
  Stop stop = Stop::none;
};

using Runs = std::deque<Run>;

struct RunPlan {
  std::vector<std::string> program;
  unsigned jobs = 1;
  std::chrono::duration<double> time_limit;
};

// Returns the signal that interrupted it, or zero.
int carry_out(Runs& runs, const RunPlan& plan);

}  // namespace clmimic
