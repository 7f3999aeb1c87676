#include <csignal>

#include "tests/sim/calls/launcher.hpp"

namespace e2e {
namespace {

// It ended with `status`, and its output has each of these as whole lines.
testing::AssertionResult told(const Outcome& outcome, int status, const Phrases& lines) {
  for (const std::string& line : lines) {
    if (!contains("\n" + outcome.out, "\n" + line + "\n")) {
      return failure(outcome, "the line '" + line + "'");
    }
  }
  return ended(outcome, status);
}

// A rule means the same to the simulator and to a replay.
class FaultRules : public LauncherTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "replay") {
      ASSERT_TRUE(succeeded(sandbox.record({NARRATOR}, {"--as", "generic"})));
    }
  }

  [[nodiscard]] Command command(const Arguments& rules) const {
    Arguments launcher{sandbox.launcher, GetParam()};
    if (GetParam() == "replay") {
      // After a failure the program may do what the recording did not.
      launcher.insert(launcher.end(), {sandbox.trace, "--on-miss", "simulate"});
    }
    for (const std::string& rule : rules) {
      launcher.insert(launcher.end(), {"--fail", rule});
    }
    return {launcher_arguments(launcher, {}, {NARRATOR}), sandbox.environment};
  }
  [[nodiscard]] Outcome with(const Arguments& rules) const { return sandbox.run(command(rules).arguments); }
};

INSTANTIATE_TEST_SUITE_P(Under, FaultRules, testing::Values("run", "replay"), identifier_name);

TEST_P(FaultRules, ACountPicksOneCallOrAllFromThatOn) {
  EXPECT_TRUE(
      told(with({"clCreateBuffer@3=CL_OUT_OF_RESOURCES"}), 0, {"large-1 0", "large-2 -5", "large-3 0", "value 21"}));
  EXPECT_TRUE(told(with({"clCreateBuffer@3+=-9999"}), 0, {"large-1 0", "large-2 -9999", "large-3 -9999"}));
  EXPECT_TRUE(told(with({"clCreateBuffer=CL_OUT_OF_HOST_MEMORY"}), 1, {"small -6"}));
}

TEST_P(FaultRules, OnlyTheProgramsOwnCallsCountAndNotTheLoaders) {
  EXPECT_TRUE(told(with({"clGetPlatformIDs@1=CL_PLATFORM_NOT_FOUND_KHR"}), 1, {"platform -1001"}));
  EXPECT_TRUE(told(with({"clGetDeviceIDs@1=CL_DEVICE_NOT_FOUND"}), 1, {"platform 0", "device -1"}));
  EXPECT_TRUE(told(with({"clGetPlatformInfo=CL_OUT_OF_HOST_MEMORY"}), 0, {"value 21"}));
}

TEST_P(FaultRules, AKernelOrASizeLimitsARule) {
  EXPECT_TRUE(told(with({"clEnqueueNDRangeKernel:add=CL_OUT_OF_RESOURCES"}), 1, {"fill 0", "add -5"}));
  EXPECT_TRUE(told(with({"clSetKernelArg:a*=CL_OUT_OF_RESOURCES"}), 1, {"fill 0", "argument -5"}));
  EXPECT_TRUE(told(with({"clCreateBuffer:1M+@2=CL_OUT_OF_RESOURCES"}), 0, {"small 0", "large-1 0", "large-2 -5"}));
  EXPECT_TRUE(told(with({"clEnqueue*Buffer:1024=CL_OUT_OF_RESOURCES"}), 1, {"its-first-use 0", "read -5"}));
}

TEST_P(FaultRules, ACommandThatFailsLaterTakesThoseBehindItAlong) {
  EXPECT_TRUE(told(with({"clEnqueueNDRangeKernel:fill=later:CL_MEM_OBJECT_ALLOCATION_FAILURE"}), 0,
                   {"fill 0", "add 0", "wait -14", "event -4", "callback -4", "finish 0", "read 0", "value 0"}));
}

TEST_P(FaultRules, ACommandThatFailsLaterLeavesNoResult) {
  EXPECT_TRUE(told(with({"clEnqueueNDRangeKernel:add=later"}), 0, {"event -5", "value 20"}));
}

TEST_P(FaultRules, ALostDeviceRefusesAllWorkFromThenOn) {
  EXPECT_TRUE(told(with({"clEnqueueNDRangeKernel:add=device-lost:-9999"}), 1,
                   {"add 0", "wait -9999", "event -9999", "finish -9999", "read -9999"}));
}

TEST_P(FaultRules, AFailedBuildHasAStatusAndALogAndCanBeTriedAgain) {
  const Outcome outcome = with({"clBuildProgram@1=CL_BUILD_PROGRAM_FAILURE"});
  EXPECT_TRUE(told(outcome, 0, {"build -11", "build-status -2", "second-build 0", "value 21"}));
  EXPECT_TRUE(printed(outcome, {"log error: clmimic failed this build"}));
}

TEST_P(FaultRules, ABudgetRefusesMemoryUntilSomeIsFreed) {
  EXPECT_TRUE(told(with({"memory=1500K"}), 0, {"large-1 0", "large-2 -4", "large-3 0", "value 21"}));
}

TEST_P(FaultRules, ACallCanCrashOrAbort) {
  EXPECT_TRUE(ended(with({"clGetPlatformIDs=crash"}), 128 + SIGSEGV, {"clGetPlatformIDs=crash"}));
  EXPECT_TRUE(told(with({"clFinish=abort"}), 128 + SIGABRT, {"callback 0"}));
}

TEST_P(FaultRules, ACallCanHang) {
  const Process process(command({"clFinish=hang"}));
  process.wait_for_line("callback");
  kill(process.id(), SIGTERM);
  const Outcome outcome = process.wait();
  EXPECT_TRUE(ended(outcome, 128 + SIGTERM));
  EXPECT_FALSE(contains(outcome.out, "finish"));
}

TEST_P(FaultRules, ARuleThatNeverFiredIsReported) {
  const Outcome outcome =
      with({"clCreateBuffer@9=crash", "clFlush=crash", "memory=1G", "clFinish=CL_OUT_OF_RESOURCES"});
  EXPECT_TRUE(ended(outcome, 0,
                    {"'clCreateBuffer@9=crash' never fired: the program made 4 such calls",
                     "'clFlush=crash' never fired: the program made no such call", "'memory=1G' never fired"}));
  EXPECT_EQ(lines_with(outcome.err, "never fired").size(), 3U) << outcome.err;
}

using Faults = LauncherTest;

TEST_F(Faults, AReplayGivesNoRecordedResultOfACommandThatFailed) {
  ASSERT_TRUE(succeeded(sandbox.record({NARRATOR}, {"--as", "generic"})));
  const Outcome outcome = sandbox.replay({NARRATOR}, {"--fail", "clEnqueueNDRangeKernel:add=later"});
  EXPECT_TRUE(ended(outcome, status_diverged, {"clEnqueueReadBuffer"}));
}

TEST_F(Faults, RulesGoOnAfterAReplayHasLeftItsTrace) {
  ASSERT_TRUE(succeeded(sandbox.record({FALLIBLE}, {"--as", "generic"})));
  const Outcome outcome =
      sandbox.replay({NARRATOR}, {"--on-miss", "simulate", "--fail", "clEnqueueNDRangeKernel:add=later"});
  EXPECT_TRUE(told(outcome, 0, {"event -5", "value 20"}));
}

TEST_F(Faults, AWrongRuleIsRefusedBeforeTheProgramStarts) {
  const std::pair<const char*, const char*> wrong[] = {{"clCreateBufer=crash", "clCreateBuffer"},
                                                       {"clCreateBuffer=CL_OUT_OF_RESOURCE", "CL_OUT_OF_RESOURCES'"},
                                                       {"clFinish=crahs", "'crash'"},
                                                       {"clFinish", "CALL[@N[+]]=RESULT"},
                                                       {"clFinish@0=crash", "from 1"},
                                                       {"clFinish=CL_SUCCESS", "negative"},
                                                       {"clFinish:blur=crash", "about no kernel"},
                                                       {"clFinish:4K=crash", "has no size"},
                                                       {"clCreateBuffer=later", "enqueues no"},
                                                       {"memory=lots", "is no size"},
                                                       {"memory=99999999999999G", "is no size"}};
  for (const auto& [rule, phrase] : wrong) {
    const Outcome outcome = simulate({NARRATOR}, {"--fail", rule});
    EXPECT_TRUE(ended(outcome, status_unable, {rule, phrase}));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_F(Faults, ACommandThatFailsLaterDoesNotRun) {
  EXPECT_TRUE(told(simulate({NARRATOR}, {"--fail", "clEnqueueNDRangeKernel:add=later"}), 0, {"event -5", "value 20"}));
}

TEST_F(Faults, ABudgetRunsOutWhereTheVendorAllocates) {
  const Outcome outcome = simulate({NARRATOR}, {"--as", "nvidia-h100", "--fail", "memory=1500K"});
  EXPECT_TRUE(told(outcome, 0, {"large-2 0\nits-first-use -4", "large-3 0\nits-first-use 0"}));
}

TEST_F(Faults, AProfileCanHaveRules) {
  const auto profile =
      sandbox.add_file("flaky.toml", "fail = ['clCreateBuffer@2=CL_OUT_OF_RESOURCES', 'clFinish=-5']\n");
  EXPECT_TRUE(told(simulate({NARRATOR}, {"--as", profile}), 0, {"large-1 -5", "finish -5"}));
  sandbox.add_file("flaky.toml", "\nfail = 'clFinnish=crash'\n");
  EXPECT_TRUE(ended(simulate({NARRATOR}, {"--as", profile}), status_unable, {"flaky.toml:2", "'clFinish'"}));
}

TEST_F(Faults, RulesWorkWithNoLauncher) {
  register_simulator("generic");
  sandbox.environment["CLMIMIC_FAIL"] = "clCreateBuffer@2=CL_OUT_OF_RESOURCES,clFlush=crash";
  const Outcome outcome = sandbox.run({NARRATOR});
  EXPECT_TRUE(told(outcome, 0, {"large-1 -5"}));
  EXPECT_TRUE(ended(outcome, 0, {"'clFlush=crash' never fired"}));
}

TEST_F(Faults, ARuleThatFiresInAnyProcessIsNotReported) {
  const Outcome outcome = simulate({"sh", "-c", FALLIBLE " && " NARRATOR}, {"--fail", "clFinish=CL_OUT_OF_RESOURCES"});
  EXPECT_TRUE(told(outcome, 0, {"value 42", "finish -5"}));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Faults, AProgramThatGivesUpOnAnInjectedErrorHasNotLeftItsRecording) {
  ASSERT_TRUE(succeeded(sandbox.record({NARRATOR}, {"--as", "generic"})));
  const Outcome outcome = sandbox.replay({NARRATOR}, {"--fail", "clCreateKernel=CL_OUT_OF_HOST_MEMORY"});
  EXPECT_TRUE(told(outcome, 1, {"kernel -6"}));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Faults, ARecordingKeepsWhatWasInjected) {
  const Outcome recorded = sandbox.record(
      {NARRATOR}, {"--as", "generic", "--fail", "clCreateBuffer@3=-5", "--fail", "clEnqueueNDRangeKernel:add=later"});
  ASSERT_TRUE(told(recorded, 0, {"large-2 -5", "event -5", "value 20"}));
  EXPECT_TRUE(replayed(sandbox.replay({NARRATOR}), recorded.out));
}

}  // namespace
}  // namespace e2e
