// Runs a few statements as a kernel. They see their global id `x`, and `data`, whose word i holds data_at(i). What they
// leave in `r` is their result.
#pragma once

#include <cstdint>
#include <functional>

#include "tests/sim/support/simulator.hpp"

namespace simtest {

// All in one group.
constexpr std::uint32_t snippet_items = 64;

constexpr std::uint32_t data_at(std::uint32_t index) { return (index + 1) * 0x9e3779b9; }

struct Snippet {
  std::string body;
  // What stands before the kernel.
  std::string head = {};
  std::string options = {};
};

std::string source_of(const Snippet& snippet);
std::vector<std::uint32_t> results_of(const Snippet& snippet);

// `expected` is given `x`.
void expect_results(const Snippet& snippet, const std::function<std::uint32_t(std::uint32_t)>& expected);
void expect_value(const std::string& expression, std::uint32_t expected, const std::string& options = "");
void expect_build_error(const Snippet& snippet, const std::string& message);

// In a new process. The run must end with status 125 and a message that matches the regular expression.
void expect_stop(const std::string& profile, const Snippet& snippet, const std::string& pattern);

// The generic device with more extensions, which are quoted and separated by commas. More of its keys may follow.
std::string with_extensions(const std::string& names);

}  // namespace simtest
