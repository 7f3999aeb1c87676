// A sandbox, and the corpus' smallest trace to forge others from.
#pragma once

#include "tests/e2e/harness/assertions.hpp"
#include "tests/fuzz/forgery.hpp"

namespace clmimic::fuzzing {

class ForgedTest : public testing::Test {
 protected:
  static Forgery from(const std::filesystem::path& path) { return Forgery(LooseTrace::of(e2e::read_file(path))); }

  // Runs a command of the launcher on the bytes, which are its first argument.
  [[nodiscard]] e2e::Outcome run_on(const std::string& bytes, const std::string& command,
                                    e2e::Arguments rest = {}) const {
    e2e::write_file(sandbox.trace, bytes);
    rest.insert(rest.begin(), {sandbox.launcher, command, sandbox.trace});
    return sandbox.run(rest);
  }
  [[nodiscard]] e2e::Outcome run(const std::string& command, const e2e::Arguments& rest = {}) const {
    return run_on(saxpy.bytes(), command, rest);
  }

  e2e::Sandbox sandbox;
  Forgery saxpy = from(std::filesystem::path(e2e::paths::corpus) / "saxpy.trace");
};

}  // namespace clmimic::fuzzing
