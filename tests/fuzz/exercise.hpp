// Runs each command that reads a trace and needs no driver, in this process, and judges what they do.
#pragma once

#include <filesystem>
#include <string>

namespace clmimic::fuzzing {

class Exerciser {
 public:
  // Works in a temporary directory, which is left behind if the process crashes. The trace in hand is `in.trace` there.
  Exerciser();
  Exerciser(const Exerciser&) = delete;
  Exerciser& operator=(const Exerciser&) = delete;
  ~Exerciser();

  // Returns what went wrong, or nothing. Refusing the trace is not wrong. `other` is for diff to compare it with.
  [[nodiscard]] std::string run(std::string_view trace, std::string_view other) const;

 private:
  std::filesystem::path directory_;
};

}  // namespace clmimic::fuzzing
