// Assertions about outcomes. When one fails, it shows everything that the command printed.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "sandbox.hpp"

namespace e2e {

using Phrases = std::vector<std::string>;

inline testing::AssertionResult failure(const Outcome& outcome, const std::string& expectation) {
  return testing::AssertionFailure() << "expected " << expectation << "\n--- status " << outcome.status
                                     << "; standard output:\n"
                                     << outcome.out << "--- standard error:\n"
                                     << outcome.err;
}

// It ended with `status`, and standard error has each phrase.
inline testing::AssertionResult ended(const Outcome& outcome, int status, const Phrases& phrases = {}) {
  if (outcome.status != status) {
    return failure(outcome, "status " + std::to_string(status));
  }
  for (const std::string& phrase : phrases) {
    if (!contains(outcome.err, phrase)) {
      return failure(outcome, "'" + phrase + "' on standard error");
    }
  }
  return testing::AssertionSuccess();
}

inline testing::AssertionResult succeeded(const Outcome& outcome) { return ended(outcome, 0); }

// It succeeded, and standard output has each phrase.
inline testing::AssertionResult printed(const Outcome& outcome, const Phrases& phrases) {
  for (const std::string& phrase : phrases) {
    if (!contains(outcome.out, phrase)) {
      return failure(outcome, "'" + phrase + "' on standard output");
    }
  }
  return succeeded(outcome);
}

// It succeeded with exactly this output, and clmimic had nothing to say.
inline testing::AssertionResult replayed(const Outcome& outcome, const std::string& out) {
  if (outcome.out != out || !outcome.err.empty()) {
    return failure(outcome, "nothing on standard error, and this output:\n" + out);
  }
  return succeeded(outcome);
}

// It was stopped as a divergence, and printed nothing that the same program would not have printed on the driver.
inline testing::AssertionResult diverged(const Outcome& outcome, const Outcome& bare, Phrases phrases = {}) {
  if (!bare.out.starts_with(outcome.out)) {
    return failure(outcome, "no stale output; on the driver it is:\n" + bare.out);
  }
  phrases.emplace_back("diverged");
  return ended(outcome, status_diverged, phrases);
}

// And those of `others`, which are the beginnings of names.
inline testing::AssertionResult needs_only_the_c_library(const Sandbox& sandbox, const char* file,
                                                         Phrases others = {}) {
  others.insert(others.end(), {"libc.so", "libm.so", "ld-linux"});
  const Outcome dynamic = sandbox.run({paths::readelf, "--dynamic", file});
  for (const std::string& line : lines_with(dynamic.out, "NEEDED")) {
    if (std::ranges::none_of(others, [&](const std::string& name) { return contains(line, "[" + name); })) {
      return testing::AssertionFailure() << file << line;
    }
  }
  return printed(dynamic, {"[libc.so.6]"});
}

inline testing::AssertionResult exports_only_entry_points(const Sandbox& sandbox, const char* icd) {
  const bool is_layer_too = std::string_view(icd) != paths::recorder;
  return replayed(sandbox.run({paths::nm, "--dynamic", "--defined-only", "--format=just-symbols", icd}),
                  is_layer_too ? "clGetExtensionFunctionAddress\nclGetLayerInfo\nclGetPlatformInfo\n"
                                 "clIcdGetPlatformIDsKHR\nclInitLayer\nclInitLayerWithProperties\n"
                               : "clGetExtensionFunctionAddress\nclGetPlatformInfo\nclIcdGetPlatformIDsKHR\n");
}

// The base of a table's row, whose name becomes the test's.
struct Named {
  const char* name;

  friend std::ostream& operator<<(std::ostream& stream, const Named& row) { return stream << row.name; }
};

inline constexpr auto row_name = [](const auto& info) { return std::string(info.param.name); };
inline constexpr auto identifier_name = [](const auto& info) { return as_identifier(info.param); };

}  // namespace e2e
