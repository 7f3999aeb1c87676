// An unchanged program prints the same on the bare driver, while it is recorded, and in a replay with no driver.

#include "harness/assertions.hpp"

namespace e2e {
namespace {

// Returns what the replay printed.
std::string expect_round_trip(const Sandbox& sandbox, const Arguments& program) {
  const Outcome bare = sandbox.run(program);
  EXPECT_TRUE(succeeded(bare));
  const Outcome recorded = sandbox.record(program);
  EXPECT_TRUE(succeeded(recorded));
  EXPECT_EQ(without_lines_with(recorded.out, "measured"), without_lines_with(bare.out, "measured"));
  const Outcome replay = sandbox.replay(program);
  EXPECT_TRUE(replayed(replay, recorded.out));
  return replay.out;
}

using OnPocl = testing::TestWithParam<std::string>;

TEST_P(OnPocl, BehavesAlikeBareRecordedAndReplayed) {
  const Sandbox sandbox;
  const std::string out = expect_round_trip(sandbox, scenario(GetParam()));
  EXPECT_TRUE(succeeded(sandbox.show()));
  if (contains(out, "skipped:")) {
    GTEST_SKIP() << out;
  }
}

INSTANTIATE_TEST_SUITE_P(Scenario, OnPocl, testing::ValuesIn(ordinary_scenarios()), identifier_name);

using OnTheMockDriver = testing::TestWithParam<std::string>;

TEST_P(OnTheMockDriver, BehavesAlikeBareRecordedAndReplayed) {
  const Sandbox sandbox(Driver::mock);
  expect_round_trip(sandbox, scenario(GetParam()));
  EXPECT_TRUE(succeeded(sandbox.show()));
}

INSTANTIATE_TEST_SUITE_P(Scenario, OnTheMockDriver,
                         testing::Values("transfers", "every-device", "il-program", "context-notification",
                                         "rare-calls"),
                         identifier_name);

TEST(RoundTrip, CoversSeveralDriversAtOnce) {
  const Sandbox sandbox;
  sandbox.add_file("vendors/mock.icd", paths::mock_driver);
  EXPECT_EQ(lines_with(expect_round_trip(sandbox, scenario("every-device")), "platform:").size(), 3U);
}

TEST(RoundTrip, CoversAContextWithSeveralDevices) {
  Sandbox sandbox;
  // PoCL has renamed this device; it ignores the name that it does not know.
  sandbox.environment["POCL_DEVICES"] = "pthread pthread cpu cpu";
  EXPECT_FALSE(contains(expect_round_trip(sandbox, scenario("context-from-type")), "devices: 1"));
}

TEST(RoundTrip, SaysOnceThatKernelPrintfIsAbsent) {
  const Sandbox sandbox;
  ASSERT_TRUE(printed(sandbox.record(scenario("kernel-printf")), {"from the kernel"}));
  const Outcome replay = sandbox.replay(scenario("kernel-printf"));
  EXPECT_TRUE(succeeded(replay));
  EXPECT_FALSE(contains(replay.out, "from the kernel"));
  EXPECT_EQ(lines_with(replay.err, "printf").size(), 1U);
}

TEST(RoundTrip, CoversAProgramThatOpensTheLoaderItself) {
  EXPECT_EQ(expect_round_trip(Sandbox(), {paths::dlopen_client}), "there and back\n");
}

TEST(RoundTrip, CoversAScriptThatChangesDirectoryAndRunsAProgramTwice) {
  Sandbox sandbox(Driver::mock);
  sandbox.trace = "relative.trace";
  expect_round_trip(sandbox, {"sh", "-c", R"(cd / && "$0" transfers && "$0" transfers)", paths::scenario});
}

TEST(RoundTrip, ReplayRepeatsAndLeavesTheTraceUnchanged) {
  const Sandbox sandbox;
  const Outcome recorded = sandbox.record(scenario("profiling"));
  ASSERT_TRUE(succeeded(recorded));
  const std::string trace = read_file(sandbox.trace);
  for (int i = 0; i < 3; ++i) {
    EXPECT_TRUE(replayed(sandbox.replay(scenario("profiling")), recorded.out));
  }
  EXPECT_TRUE(read_file(sandbox.trace) == trace);
}

TEST(RoundTrip, ReplayHidesTheInstalledDrivers) {
  Sandbox sandbox(Driver::mock);
  const Outcome recorded = sandbox.record(scenario("every-device"));
  ASSERT_TRUE(succeeded(recorded));
  sandbox.add_file("vendors/pocl.icd", read_file(paths::pocl_icd));
  sandbox.environment["OCL_ICD_FILENAMES"] = paths::mock_driver;
  const Arguments replay =
      launcher_arguments({sandbox.launcher, "replay", sandbox.trace}, {}, scenario("every-device"));
  EXPECT_TRUE(replayed(sandbox.run(replay), recorded.out));
}

// Without this, a replay could pass by falling back on a driver.
TEST(RoundTrip, AScenarioFailsWithNoDriver) {
  Sandbox sandbox;
  sandbox.environment["OCL_ICD_VENDORS"] = sandbox.add_directory("no-vendors/");
  EXPECT_TRUE(ended(sandbox.run(scenario("transfers")), 1));
}

// Random valid call sequences. A failure is reproduced by `scenario random SEED`.
using RandomCalls = testing::TestWithParam<int>;

TEST_P(RandomCalls, ReplayUnlessOneConsumedByteIsFlipped) {
  const Sandbox sandbox;
  const std::string seed = std::to_string(GetParam());
  const std::string recorded = expect_round_trip(sandbox, scenario("random", seed));

  // A flipped byte may be overwritten before anything reads it; the driver tells which flips reach the output.
  constexpr int uploads = 24;
  for (int attempt = 0; attempt < uploads; ++attempt) {
    const int upload = 1 + (5 * GetParam() + attempt) % uploads;
    const Arguments flipped = scenario("random", seed + ":" + std::to_string(upload));
    const Outcome bare = sandbox.run(flipped);
    ASSERT_TRUE(succeeded(bare));
    if (bare.out != recorded) {
      EXPECT_TRUE(diverged(sandbox.replay(flipped), bare)) << "scenario random " << flipped.back();
      return;
    }
  }
  FAIL() << "no upload reaches the output";
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomCalls, testing::Range(1, 25), testing::PrintToStringParamName());

}  // namespace
}  // namespace e2e
