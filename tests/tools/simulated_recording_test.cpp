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

class FailedJob : public testing::Test, protected Sandbox {
 protected:
  void record_job(const Arguments& program) {
    ASSERT_TRUE(ended(record(program, {"--as", "generic"}), status_diverged));
  }

  // The trimmed trace takes the place of the whole one.
  void trim(const Arguments& options = {}) {
    Arguments arguments{launcher, "trim", trace, "-o", trace.string() + ".trimmed"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    ASSERT_TRUE(succeeded(run(arguments)));
    trace += ".trimmed";
  }

  Outcome rerun() const { return run({launcher, "rerun", trace}); }
};

TEST_F(FailedJob, ShowsItsFindingAndTrimsToTheLaunch) {
  record_job(scenario("late-overrun"));
  const Phrases finding{"Findings", "out-of-bounds write in kernel 'shifted'", "work-item (255, 0, 0)"};
  EXPECT_TRUE(printed(show({"--summary"}), finding));
  EXPECT_TRUE(printed(show({"--summary", "--json"}), {R"("findings":[{"process":0,"number":)"}));
  trim({"--keep", "all", "--drop-data"});
  trim();
  EXPECT_TRUE(printed(show({"--summary"}), finding));
  EXPECT_TRUE(printed(show({"--summary"}), {"shifted: launched 1 time"}));
  EXPECT_TRUE(ended(rerun(), status_diverged, {"out-of-bounds write"}));
}

TEST_F(FailedJob, KeepsAMistakeOfTheHostsWhenTrimmed) {
  record_job(scenario("hand-over"));
  trim();
  EXPECT_TRUE(printed(show({"--summary"}), {"[unordered]"}));
  EXPECT_TRUE(ended(rerun(), status_diverged, {"[unordered]"}));
}

TEST_F(FailedJob, RerunsToADeadlockInTheProgramsOwnCall) {
  for (const std::string call : {"clFinish", "clEnqueueReadBuffer"}) {
    trace = root / call;
    record_job(scenario("stuck", call));
    trim();
    const Outcome outcome = rerun();
    EXPECT_TRUE(ended(outcome, status_diverged, {"deadlock in " + call, call + " called at call #"}));
    EXPECT_FALSE(contains(outcome.err, "clWaitForEvents")) << outcome.err;
  }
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
  EXPECT_TRUE(ended(sandbox.record({"clinfo"}, {"--force", "--check", "default"}), status_unable,
                    {"--check needs the simulator"}));
  EXPECT_TRUE(
      ended(sandbox.record({"clinfo"}, {"--force", "--fail", "clFinish=crash"}), status_unable, {"--fail needs"}));
}

}  // namespace
}  // namespace e2e
