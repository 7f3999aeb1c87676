// A fixture for tests that start the launcher's commands for the simulator.
#pragma once

#include "tests/e2e/harness/assertions.hpp"

namespace e2e {

constexpr int status_finding = 86;

inline Arguments example(const std::string& name) { return {paths::example_prefix + name}; }

class LauncherTest : public testing::Test {
 protected:
  LauncherTest() { sandbox.environment["CLMIMIC_CACHE_DIR"] = CLMIMIC_TEST_CACHE; }

  [[nodiscard]] Outcome simulate(const Arguments& program, const Arguments& options = {}) const {
    return sandbox.run(launcher_arguments({sandbox.launcher, "run"}, options, program));
  }
  [[nodiscard]] Outcome matrix(const Arguments& program, const Arguments& options = {}) const {
    return sandbox.run(launcher_arguments({sandbox.launcher, "matrix"}, options, program));
  }
  // Makes the simulator the sandbox's own driver.
  void register_simulator(const std::string& profile) {
    sandbox.add_file("vendors/driver.icd", CLMIMIC_TEST_SIMULATOR);
    sandbox.environment["CLMIMIC_AS"] = profile;
  }

  Sandbox sandbox;
};

}  // namespace e2e
