// How clmimic speaks to the user, and how it fails.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace clmimic {

// clmimic found a mistake, or a replay diverged.
constexpr int exit_finding = 86;
// clmimic could not do its job.
constexpr int exit_failure = 125;

// clmimic could not do its job. The message is for the user, and names the cause.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A Failure from the operating system.
class SystemFailure : public Failure {
 public:
  SystemFailure(std::string_view attempt, int code);
  [[nodiscard]] int error() const { return error_; }

 private:
  int error_;
};

// Writes "clmimic: message" to standard error in one piece, apart from the program's own buffers.
void report(std::string_view message);

// Text from a trace or a program, with control characters spelt out so that a terminal only shows it.
std::string printable(std::string_view text);

// "1 call", "1,024 calls".
std::string counted(std::uint64_t number, std::string_view noun);

}  // namespace clmimic
