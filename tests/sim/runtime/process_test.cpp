// The simulator as a whole process meets it: under the launcher, and merely registered.

#include <map>

#include "tests/e2e/harness/assertions.hpp"

namespace e2e {
namespace {

constexpr int status_finding = 86;

// These do what real drivers let pass, for a recording to cope with. Each has the check that finds it.
const std::map<std::string, std::string> wrong_scenarios{{"double-buffering", "host-pointer"},
                                                         {"host-pointer-filled-behind-a-gate", "host-pointer"},
                                                         {"reading-a-write-only-buffer", "access"}};

Arguments options_for(const std::string& name) {
  return wrong_scenarios.contains(name) ? Arguments{"--check=-" + wrong_scenarios.at(name)} : Arguments{};
}

class Run : public testing::Test {
 protected:
  Run() { sandbox.environment["CLMIMIC_CACHE_DIR"] = CLMIMIC_TEST_CACHE; }

  Outcome simulate(const Arguments& program, const Arguments& options = {}) const {
    return sandbox.run(launcher_arguments({sandbox.launcher, "run"}, options, program));
  }
  Outcome run_registered(const Arguments& program) const {
    sandbox.add_file("vendors/driver.icd", CLMIMIC_TEST_SIMULATOR);
    return sandbox.run(program);
  }

  Sandbox sandbox;
};

TEST_F(Run, ShowsOnlyTheSimulatorAndSaysNothing) {
  const Outcome outcome = simulate(scenario("every-device"));
  EXPECT_TRUE(printed(outcome, {"clmimic generic GPU"}));
  EXPECT_EQ(lines_with(outcome.out, "platform:").size(), 1U);
  EXPECT_EQ(outcome.err, "");
  EXPECT_TRUE(replayed(run_registered(scenario("every-device")), outcome.out));
}

TEST_F(Run, PassesOnTheProgramsOwnStatus) {
  const std::string use_driver = std::string(paths::scenario) + " every-device; ";
  EXPECT_TRUE(ended(simulate({"sh", "-c", use_driver + "exit 3"}), 3));
  EXPECT_TRUE(ended(simulate({"sh", "-c", use_driver + "kill -9 $$"}), 128 + 9));
}

TEST_F(Run, FailsIfTheDriverIsNeverLoaded) {
  EXPECT_TRUE(ended(simulate({"true"}, {"--as", "generic"}), status_unable, {"never loaded the simulator"}));
}

TEST_F(Run, FailsForAFindingHoweverItsProcessEnds) {
  for (const char* variation : {"", "then-crash", "then-_exit", "then-fail", "in-a-child", "at-exit"}) {
    const Outcome outcome = simulate(scenario("overrun", variation));
    EXPECT_TRUE(ended(outcome, status_finding)) << variation;
    EXPECT_EQ(lines_with(outcome.err, "out-of-bounds write").size(), 1U) << outcome.err;
  }
}

TEST_F(Run, WithNoLauncherAFindingChangesTheStatusAndNothingElse) {
  for (const char* variation : {"", "then-fail"}) {
    const Outcome outcome = run_registered(scenario("overrun", variation));
    EXPECT_TRUE(ended(outcome, status_finding, {"out-of-bounds write"}));
    EXPECT_TRUE(outcome.out.ends_with("buffered handler")) << outcome.out;
  }
  EXPECT_TRUE(ended(run_registered(scenario("overrun", "at-exit")), status_finding));
}

TEST_F(Run, FindsAProfileAfterTheProgramChangesDirectory) {
  sandbox.add_file("mine.toml", "[[devices]]\nCL_DEVICE_NAME = 'my own'");
  const Arguments program = {"sh", "-c", "cd / && " + std::string(paths::scenario) + " every-device"};
  EXPECT_TRUE(printed(simulate(program, {"--as", "mine.toml"}), {"my own"}));
}

TEST_F(Run, RefusesBadOptionsBeforeTheProgramStarts) {
  const std::pair<Arguments, std::string> cases[] = {
      {{"--as", "nonesuch"}, "no profile named 'nonesuch'"},
      {{"--as", "missing.toml"}, "missing.toml': No such file"},
      {{"--as", "/"}, "'/' is not a profile"},
      {{"--vector-limit", "mmx"}, "must be none, sse4, avx2 or avx512"},
  };
  for (const auto& [options, message] : cases) {
    const Outcome outcome = simulate({"echo", "started"}, options);
    EXPECT_TRUE(ended(outcome, status_unable, {message}));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_F(Run, RefusesABadProfileWithItsFileAndLine) {
  const std::pair<const char*, std::string> cases[] = {
      {"\n[[devices]\n", "2: "},
      {"\nname = 1", "2: 'name' is not a key of a profile"},
      {"\n[devices]", "2: 'devices' must be a list"},
      {"[platform]\nCL_DEVICE_NAME = ''", "2: 'CL_DEVICE_NAME' is not a key of a platform"},
      {"[[devices]]\n\nCL_DEVICE_NAM = ''", "3: 'CL_DEVICE_NAM' is not a key of a device"},
      {"[[devices]]\nCL_DEVICE_NAME = 1", "2: 'CL_DEVICE_NAME' must be a string"},
      {"[[devices]]\nCL_DEVICE_VENDOR_ID = -1", "2: 'CL_DEVICE_VENDOR_ID' must be a whole number"},
      {"[[devices]]\nCL_DEVICE_TYPE = ['CL_FP_FMA']", "2: 'CL_DEVICE_TYPE' cannot be 'CL_FP_FMA'"},
      {"[[devices]]\nCL_DEVICE_NUMERIC_VERSION = '3.0'", "2: 'CL_DEVICE_NUMERIC_VERSION' must be written with"},
      {"[[devices]]\nCL_DEVICE_MEM_BASE_ADDR_ALIGN = 0", "2: 'CL_DEVICE_MEM_BASE_ADDR_ALIGN' must be a power of two"},
      {"[[devices]]\nwave_width = 24", "2: 'wave_width' must be a power of two"},
      {"[[devices]]\nimage_formats.CL_RGB = ['CL_FLOAT']", "2: 'CL_RGB' with CL_FLOAT is not a format"},
      {"\n[rules.nonesuch]", "2: 'nonesuch' is not the name of a rule"},
      {"[rules.answer_fits]\nerror = 'CL_DEVICE_NAME'", "2: 'error' must be an error's name"},
      {"[rules.transfer_in_range]\naction = 'skip'",
       "2: 'action' is \"skip\", but 'transfer_in_range' cannot be skipped"},
  };
  for (const auto& [text, message] : cases) {
    sandbox.add_file("bad.toml", text);
    EXPECT_TRUE(ended(simulate({"true"}, {"--as", "bad.toml"}), status_unable, {"bad.toml:" + message}));
  }
  sandbox.environment["CLMIMIC_AS"] = "bad.toml";
  EXPECT_TRUE(ended(run_registered(scenario("every-device")), status_unable, {"bad.toml:2: "}));
}

TEST_F(Run, TheSimulatorNeedsOnlyCLibrariesAndExportsOnlyItsEntryPoints) {
  EXPECT_TRUE(needs_only_the_c_library(sandbox, CLMIMIC_TEST_SIMULATOR, {"libsleef.so"}));
  EXPECT_TRUE(exports_only_entry_points(sandbox, CLMIMIC_TEST_SIMULATOR));
}

// The other scenarios check their own results.
TEST_F(Run, PrintsTheChecksumsThatPoclDoes) {
  for (const char* name : {"host-pointer-filled-behind-a-gate", "double-buffering", "reading-a-write-only-buffer",
                           "bytes-with-a-border", "junk-written-over-in-halves", "one-launch"}) {
    const std::vector<std::string> expected = lines_with(sandbox.run(scenario(name)).out, "result:");
    EXPECT_FALSE(expected.empty()) << name;
    EXPECT_EQ(lines_with(simulate(scenario(name), options_for(name)).out, "result:"), expected) << name;
  }
}

TEST_F(Run, FindsTheMistakesOfTheScenariosThatMakeThem) {
  for (const auto& [name, check] : wrong_scenarios) {
    EXPECT_TRUE(ended(simulate(scenario(name)), status_finding, {"[" + check + "]"})) << name;
  }
}

class ScenarioOnTheSimulator : public Run, public testing::WithParamInterface<std::string> {};

TEST_P(ScenarioOnTheSimulator, SucceedsWithNoFinding) {
  const Outcome outcome = simulate(scenario(GetParam()), options_for(GetParam()));
  EXPECT_TRUE(succeeded(outcome));
  EXPECT_EQ(outcome.err, "");
}

INSTANTIATE_TEST_SUITE_P(All, ScenarioOnTheSimulator, testing::ValuesIn(ordinary_scenarios()), identifier_name);

}  // namespace
}  // namespace e2e
