// The reports of docs/five-reports.md, each with its example program.

#include "tests/sim/calls/launcher.hpp"

namespace e2e {
namespace {

using FiveReports = LauncherTest;

TEST_F(FiveReports, AnEmptySourceBuildsAndThenItsKernelsAreRefused) {
  for (const char* profile : {"nvidia-gt200", "nvidia-h100"}) {
    const Outcome outcome = simulate(example("empty-source"), {"--as", profile});
    EXPECT_TRUE(ended(outcome, 1, {"empty"})) << profile;
    EXPECT_TRUE(contains(outcome.out, "with 0 kernels\nclCreateKernelsInProgram returned -30")) << outcome.out;
  }
  EXPECT_TRUE(printed(simulate(example("empty-source"), {"--as", "intel-cpu"}), {"returned 0"}));
}

TEST_F(FiveReports, ALogThatWasNeverReadIsShownInTheVendorsFormat) {
  const Outcome outcome = simulate(example("unread-log"), {"--as", "nvidia-h100"});
  EXPECT_TRUE(ended(outcome, 1, {"<kernel>:1:", "error:", "address space"}));
  EXPECT_TRUE(contains(outcome.out, "clBuildProgram returned -11"));
  EXPECT_EQ(simulate(example("unread-log"), {"--check", "none"}).err, "");
}

TEST_F(FiveReports, GoingOnWithNoPlatformNamesTheFirstFailedCall) {
  const Outcome outcome = simulate(example("unchecked-errors"), {"--as", "nvidia-no-platform"});
  EXPECT_TRUE(ended(outcome, status_finding, {"clGetPlatformIDs failed with CL_PLATFORM_NOT_FOUND_KHR (-1001)"}));
  EXPECT_EQ(lines_with(outcome.err, "clmimic:").size(), 1U) << outcome.err;
  EXPECT_EQ(outcome.out, "compute units: 1515870810\n");
  EXPECT_TRUE(replayed(simulate(example("unchecked-errors")), "compute units: 8\n"));
}

TEST_F(FiveReports, NoPlatformIsMinus1001AndNoFindingWithOrWithoutTheLayer) {
  const std::string program = example("count-platforms").front();
  const Arguments options{"--as", "nvidia-no-platform"};
  std::vector outcomes{simulate({program}, options), simulate({"env", "-u", "OPENCL_LAYERS", program}, options)};
  register_simulator("nvidia-no-platform");
  outcomes.push_back(sandbox.run({program}));
  for (const Outcome& outcome : outcomes) {
    EXPECT_TRUE(ended(outcome, 1));
    EXPECT_TRUE(contains(outcome.out, "returned -1001, with 0 platforms")) << outcome.out;
    EXPECT_EQ(outcome.err, "");
  }
}

TEST_F(FiveReports, OneDriverWantsTwelveBytesForAnInt3) {
  const std::string program = example("int3-argument").front();
  EXPECT_TRUE(ended(simulate({program}, {"--as", "intel-cpu-2013"}), 1, {"error -51"}));
  EXPECT_TRUE(printed(simulate({program, "12"}, {"--as", "intel-cpu-2013"}), {"sum = 321"}));
  EXPECT_TRUE(printed(simulate({program}, {"--as", "nvidia-h100"}), {"sum = 321"}));
  EXPECT_TRUE(ended(simulate({program, "12"}, {"--as", "nvidia-h100"}), 1, {"error -51"}));
}

TEST_F(FiveReports, TheMatrixShowsTheDisagreementOverAnInt3) {
  const Outcome outcome = matrix(example("int3-argument"), {"--as", "intel-cpu-2013", "--as", "nvidia-h100"});
  EXPECT_TRUE(ended(outcome, status_finding));
  for (const char* phrase : {"clSetKernelArg: CL_INVALID_ARG_SIZE", "kernel 'add_up', arg_index=1, arg_size=16",
                             "CL_SUCCESS under nvidia-h100", "three_element_vector_size = packed (reported"}) {
    EXPECT_TRUE(contains(outcome.out, phrase)) << phrase << "\n" << outcome.out;
  }
}

TEST_F(FiveReports, ADriverCrashesInTheFirstCall) {
  const Outcome outcome = simulate(example("count-platforms"), {"--as", "amd-crash-on-start"});
  EXPECT_TRUE(ended(outcome, 139, {"imitating amd-crash-on-start's crash in clGetPlatformIDs"}));
  EXPECT_EQ(lines_of(outcome.err).size(), 1U) << outcome.err;
  EXPECT_EQ(outcome.out, "asking for the platforms\n");
}

TEST_F(FiveReports, ARecordingOfTheCrashKeepsTheCallAndCrashesAgain) {
  const Arguments program = example("count-platforms");
  EXPECT_TRUE(ended(simulate(sandbox.record_command(program).arguments, {"--as", "amd-crash-on-start"}), 139));
  EXPECT_TRUE(printed(sandbox.show(), {"clGetPlatformIDs"}));
  const Outcome replay = sandbox.replay(program);
  EXPECT_TRUE(ended(replay, 139, {"the recording ends at clGetPlatformIDs"}));
  EXPECT_EQ(replay.out, "asking for the platforms\n");
}

}  // namespace
}  // namespace e2e
