// One line on a terminal that says how far long work has come.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace clmimic {

// Silent unless standard error is a terminal, and for work that is over in a moment.
class Progress {
 public:
  // `activity` is as in "comparing", and `total` counts calls or whatever else `advance` does.
  Progress(std::string activity, std::uint64_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void advance(std::uint64_t steps = 1) {
    done_ += steps;
    if (is_on_terminal_) {
      show_if_due();
    }
  }

  // Makes way for other output.
  void clear();

 private:
  void show_if_due();

  std::string activity_;
  std::uint64_t total_;
  std::uint64_t done_ = 0;
  bool is_on_terminal_;
  std::optional<int> percent_shown_;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace clmimic
