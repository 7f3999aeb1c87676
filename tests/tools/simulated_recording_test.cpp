// `record --as`. That it finds what `run` does is tested with the applications' bugs.

#include "tests/e2e/harness/assertions.hpp"

namespace e2e {
namespace {

using SimulatedRecording = testing::TestWithParam<std::string>;

TEST_P(SimulatedRecording, IsAPlainRunThatReplays) {
  const Sandbox sandbox;
  const Arguments program{paths::example_prefix + std::string("pipeline")};
  const Outcome plain = sandbox.run(launcher_arguments({sandbox.launcher, "run"}, {"--as", GetParam()}, program));
  const Outcome recorded = sandbox.record(program, {"--as", GetParam()});
  ASSERT_TRUE(printed(recorded, {plain.out}));
  EXPECT_TRUE(replayed(sandbox.replay(program), plain.out));
}

INSTANTIATE_TEST_SUITE_P(, SimulatedRecording, testing::Values("generic", "nvidia-h100"), identifier_name);

TEST(SimulatedRecordings, HoldWhatAProfilesRuleDidToACall) {
  const Sandbox sandbox;
  const std::string profile =
      sandbox.add_file("no-context.toml", "[[calls]]\ncall = 'clCreateContext'\nerror = 'CL_OUT_OF_HOST_MEMORY'\n");
  EXPECT_TRUE(ended(sandbox.record({paths::example_prefix + std::string("saxpy")}, {"--as", profile}), 1));
  EXPECT_TRUE(printed(sandbox.show(), {"clCreateContext: CL_OUT_OF_HOST_MEMORY"}));
}

// The host's memory under such a buffer is stale, apart from what a map has fetched.
TEST(SimulatedRecordings, OfADeviceThatCopiesHostPointersRerunClean) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("random", "5"), {"--as", "nvidia-h100"})));
  EXPECT_TRUE(succeeded(sandbox.run({sandbox.launcher, "rerun", sandbox.trace})));
}

TEST(SimulatedRecordings, LeaveNoTraceAfterABadProfile) {
  const Sandbox sandbox;
  EXPECT_TRUE(ended(sandbox.record({"clinfo"}, {"--as", "nvidia-h10"}), status_unable, {"nvidia-h100"}));
  EXPECT_FALSE(std::filesystem::exists(sandbox.trace));
}

TEST(SimulatedRecordings, AreNotChosenByTheVariableForRun) {
  Sandbox sandbox;
  sandbox.environment["CLMIMIC_AS"] = "nvidia-h100";
  sandbox.environment["CLMIMIC_CHECK"] = "all";
  EXPECT_TRUE(ended(sandbox.record({"clinfo"}), 0, {"Portable Computing Language"}));
  EXPECT_TRUE(ended(sandbox.record({"clinfo"}, {"--force", "--check", "default"}), status_unable, {"need --as"}));
}

}  // namespace
}  // namespace e2e
