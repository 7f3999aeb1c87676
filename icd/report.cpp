#include "icd/report.hpp"

#include <unistd.h>

#include <cstring>

namespace clmimic {

SystemFailure::SystemFailure(std::string_view attempt, int code)
    : Failure(fmt::format("{}: {}", attempt, std::strerror(code))), error_(code) {}

void report(std::string_view message) {
  const std::string line = fmt::format("clmimic: {}\n", message);
  // There is nowhere left to say that standard error failed.
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
}

std::string printable(std::string_view text) {
  // fmt's debug form escapes what is not printable UTF-8, and adds quotes.
  const std::string quoted = fmt::format("{:?}", text);
  return quoted.substr(1, quoted.size() - 2);
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(number), noun, number == 1 ? "" : "s");
}

}  // namespace clmimic
