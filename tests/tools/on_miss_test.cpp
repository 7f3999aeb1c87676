// replay --on-miss simulate: a program that parts from its recording goes on, and prints what it would in the
// simulator.

#include <random>

#include "tests/e2e/harness/assertions.hpp"

namespace e2e {
namespace {

namespace fs = std::filesystem;

const std::string switched = "goes on in the simulator";

Outcome replay_or_simulate(const Sandbox& sandbox, const Arguments& program, Arguments options = {}) {
  options.insert(options.end(), {"--on-miss", "simulate"});
  return sandbox.replay(program, options);
}

// With an extra call before the one with this number.
Outcome replay_with_detour(const Sandbox& sandbox, const Arguments& program, int call) {
  const Arguments environment{"env", "OPENCL_LAYERS=" DETOUR_LAYER, "DETOUR_AT=" + std::to_string(call)};
  Arguments command =
      launcher_arguments({sandbox.launcher, "replay", sandbox.trace}, {"--on-miss", "simulate"}, program);
  command.insert(command.begin(), environment.begin(), environment.end());
  return sandbox.run(command);
}

Outcome simulate(const Sandbox& sandbox, const Arguments& program) {
  return sandbox.run(launcher_arguments({sandbox.launcher, "run", "--as", sandbox.trace}, {}, program));
}

// It switched, had nothing else to report, and printed what `expected` did.
testing::AssertionResult went_on_like(const Outcome& outcome, const Outcome& expected) {
  if (without_lines_with(outcome.out, "measured") != without_lines_with(expected.out, "measured")) {
    return failure(outcome, "this output:\n" + expected.out);
  }
  if (lines_with(outcome.err, "clmimic:") != lines_with(outcome.err, switched)) {
    return failure(outcome, "no message but the switch");
  }
  return ended(outcome, 0, {switched});
}

struct Edit : Named {
  const char* scenario;
  const char* variation;
  Phrases phrases = {};
};

using EditedProgram = testing::TestWithParam<Edit>;

TEST_P(EditedProgram, PrintsWhatItDoesInTheSimulator) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario(GetParam().scenario))));
  const Arguments edited = scenario(GetParam().scenario, GetParam().variation);
  const Outcome outcome = replay_or_simulate(sandbox, edited);
  EXPECT_TRUE(went_on_like(outcome, simulate(sandbox, edited)));
  EXPECT_TRUE(ended(outcome, 0, GetParam().phrases));
  EXPECT_EQ(lines_with(outcome.err, switched).size(), 1U);
}

const std::vector<Edit> edits = {
    {{"Source"}, "source", "other-body", {"nearest recorded", "line 4"}},
    {{"Option"}, "options", "other-macro", {"clBuildProgram", "OFFSET=2"}},
    {{"Header"}, "headers-on-disk", "other-header", {"direct.h"}},
    {{"LinkedLibrary"}, "compile-and-link", "other-library"},
    {{"Argument"}, "one-launch", "other-factor", {"argument 2"}},
    {{"LaunchLeftOut"}, "one-launch", "no-launch"},
    {{"ExtraLaunch"}, "repeated-launches", "extra-launch"},
    {{"LateInALongRun"}, "many-commands", "late-change"},
    {{"UploadThroughAMap"}, "upload-map", "changed", {"byte 17"}},
    {{"JunkFoundAtTheReadBack"}, "junk-half-stored-over", "other-junk"},
    {{"DeepInALargeTransfer"}, "large-transfer", "changed", {"byte 5000017"}},
    {{"BehindAGate"}, "in-place-behind-a-gate", "changed"},
    {{"ImageOverHostMemory"}, "image-host-pointer", "changed"},
    {{"PointerInsideSvm"}, "svm-linked-list", "other-link"},
    {{"InputOfANativeKernel"}, "native-kernel", "changed"},
    {{"OneThreadOfSeveral"}, "threads-sharing-a-queue", "changed"},
    {{"OneChildOfSeveral"}, "child-processes", "one-changed"},
};
INSTANTIATE_TEST_SUITE_P(OnMiss, EditedProgram, testing::ValuesIn(edits), row_name);

void expect_same_output_after_detours(const Arguments& program, unsigned seed, int detours) {
  const Sandbox sandbox;
  const Outcome recorded = sandbox.record(program);
  ASSERT_TRUE(succeeded(recorded));
  const Outcome counting = replay_with_detour(sandbox, program, 0);
  ASSERT_TRUE(ended(counting, 0, {"calls: "}));
  ASSERT_FALSE(contains(counting.err, switched));
  // Polls make the count vary a little.
  const int calls = std::stoi(lines_with(counting.err, "calls: ").back().substr(7)) * 9 / 10;
  std::mt19937 random(seed);
  for (int part = 0; part < detours; ++part) {
    const int call = 1 + (part * calls + static_cast<int>(random() % calls)) / detours;
    EXPECT_TRUE(went_on_like(replay_with_detour(sandbox, program, call), recorded)) << "DETOUR_AT=" << call;
  }
}

using RandomCallsWithADetour = testing::TestWithParam<int>;

TEST_P(RandomCallsWithADetour, PrintTheSame) {
  expect_same_output_after_detours(scenario("random", std::to_string(GetParam())), GetParam(), 6);
}

INSTANTIATE_TEST_SUITE_P(OnMiss, RandomCallsWithADetour, testing::Range(1, 6), testing::PrintToStringParamName());

using ScenarioWithADetour = testing::TestWithParam<std::string>;

TEST_P(ScenarioWithADetour, PrintsTheSame) { expect_same_output_after_detours(scenario(GetParam()), 1, 3); }

INSTANTIATE_TEST_SUITE_P(OnMiss, ScenarioWithADetour,
                         testing::Values("binary", "blocked-while-another-thread-works", "buffer-destructor-callbacks",
                                         "event-callbacks", "failed-user-event", "fork-after-opencl", "headers-on-disk",
                                         "host-pointer", "image-map", "kernel-objects", "maps", "reads-behind-a-gate",
                                         "sub-buffers", "sub-devices", "svm-linked-list", "svm-map"),
                         identifier_name);

TEST(OnMiss, GoesOnAsTheH100) {
  Sandbox sandbox;
  sandbox.trace = fs::path(paths::corpus) / "saxpy.trace";
  const Arguments edited{paths::example_prefix + std::string("saxpy"), "3"};
  const Outcome outcome = replay_or_simulate(sandbox, edited);
  EXPECT_TRUE(went_on_like(outcome, simulate(sandbox, edited)));
  EXPECT_TRUE(printed(outcome, {"H100", "y = 1 4 7 ... 3070"}));

  sandbox.trace = fs::path(paths::corpus) / "histogram.trace";
  const Outcome recorded{0, read_file(fs::path(paths::corpus) / "histogram.stdout"), ""};
  for (const int call : {10, 20, 25}) {
    EXPECT_TRUE(
        went_on_like(replay_with_detour(sandbox, {paths::example_prefix + std::string("histogram")}, call), recorded));
  }
}

TEST(OnMiss, NeedsNoSimulatorUntilAMiss) {
  Sandbox sandbox;
  const Outcome recorded = sandbox.record(scenario("one-launch"));
  ASSERT_TRUE(succeeded(recorded));
  const fs::path alone = sandbox.add_directory("alone");
  fs::copy(paths::launcher, alone);
  fs::copy(paths::replayer, alone);
  sandbox.launcher = alone / "clmimic";
  EXPECT_TRUE(replayed(replay_or_simulate(sandbox, scenario("one-launch")), recorded.out));
  EXPECT_TRUE(ended(replay_or_simulate(sandbox, scenario("one-launch", "other-factor")), status_unable,
                    {"argument 2", "libclmimic-sim.so"}));
  EXPECT_TRUE(ended(sandbox.replay(scenario("one-launch", "other-factor"), {"--on-miss", "fail"}), status_diverged));
  EXPECT_TRUE(
      ended(sandbox.replay(scenario("one-launch"), {"--on-miss", "guess"}), status_unable, {"fail or simulate"}));
}

TEST(OnMiss, LeftoversCountOnlyWithoutASwitch) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("repeated-launches"))));
  const Arguments shorter = scenario("repeated-launches", "fewer-rounds");
  EXPECT_TRUE(ended(replay_or_simulate(sandbox, shorter), status_diverged, {"left over"}));
  EXPECT_TRUE(succeeded(replay_with_detour(sandbox, shorter, 10)));
}

TEST(OnMiss, GoesOnPastTheEndOfATruncatedTrace) {
  const Sandbox sandbox;
  const Outcome recorded = sandbox.record(scenario("many-commands"));
  ASSERT_TRUE(succeeded(recorded));
  fs::resize_file(sandbox.trace, fs::file_size(sandbox.trace) * 3 / 4);
  const Outcome outcome = replay_or_simulate(sandbox, scenario("many-commands"));
  EXPECT_TRUE(ended(outcome, 0, {"the recording ends at", switched}));
  EXPECT_EQ(outcome.out, recorded.out);
}

TEST(OnMiss, AFixedProgramMeetsNoRecordedFault) {
  for (const char* profile : {"nvidia-h100", "pocl"}) {
    const Sandbox sandbox;
    ASSERT_FALSE(contains(sandbox.record(scenario("wild-store"), {"--as", profile}).out, "status 0"));
    EXPECT_TRUE(printed(replay_or_simulate(sandbox, scenario("wild-store", "fixed")), {"status 0, word 7"}));
    EXPECT_TRUE(printed(replay_or_simulate(sandbox, scenario("wild-store", "left-out")), {"status 0, word 0"}));
  }
}

TEST(OnMiss, KeepsWhatTheProgramHasSeen) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("seen-before-an-edit"))));
  const Outcome outcome = replay_or_simulate(sandbox, scenario("seen-before-an-edit", "edited"));
  EXPECT_TRUE(ended(outcome, 0, {switched}));
  EXPECT_EQ(lines_with(outcome.out, "from the kernel").size(), 1U);
}

TEST(OnMiss, KeepsProgramScopeVariables) {
  const Sandbox sandbox;
  const Outcome recorded = sandbox.record(scenario("variable-before-an-edit"), {"--as", "generic"});
  ASSERT_TRUE(succeeded(recorded));
  EXPECT_TRUE(went_on_like(replay_or_simulate(sandbox, scenario("variable-before-an-edit", "edited")), recorded));
}

TEST(OnMiss, ChecksOnlyTheEarlierLaunchesThatItNeeds) {
  const Sandbox sandbox;
  sandbox.record(scenario("overruns-before-an-edit"), {"--as", "nvidia-h100", "--check", "none"});
  const Outcome outcome = replay_or_simulate(sandbox, scenario("overruns-before-an-edit", "edited"));
  EXPECT_TRUE(ended(outcome, status_diverged, {"out-of-bounds", "'lasting'"}));
  EXPECT_FALSE(contains(outcome.err, "'overwritten'"));
}

// The line of the scenario that ends with this comment.
std::string line_marked(const std::string& mark) {
  const std::vector lines = lines_of(read_file(EDITED_SCENARIOS));
  const auto found = std::ranges::find_if(lines, [&](const std::string& line) { return line.ends_with("// " + mark); });
  return "edited.cpp:" + std::to_string(found - lines.begin() + 1);
}

TEST(OnMiss, HostChecksKnowWhatCameBeforeTheSwitch) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("mistakes-after-an-edit"))));
  const auto with = [&](const char* mistake, const Arguments& options = {}) {
    return replay_or_simulate(sandbox, scenario("mistakes-after-an-edit", mistake), options);
  };
  EXPECT_TRUE(ended(with("none", {"--check", "all"}), 0, {switched}));
  EXPECT_TRUE(ended(with("released"), status_diverged,
                    {"[released]", line_marked("made"), line_marked("released"), line_marked("used")}));
  EXPECT_TRUE(ended(with("released-argument"), status_diverged, {"released argument", line_marked("released")}));
  EXPECT_TRUE(ended(with("failed-call"), status_diverged, {"[failed-call]", line_marked("failed")}));
  EXPECT_TRUE(ended(with("unwaited-read"), status_diverged, {"[unwaited-read]", line_marked("read")}));
  EXPECT_TRUE(ended(with("mapped", {"--report", "found.json"}), status_diverged, {"[maps]", line_marked("map")}));
  EXPECT_TRUE(contains(read_file(sandbox.root / "found.json"), "mapped for reading"));
  EXPECT_TRUE(succeeded(with("mapped", {"--check", "none"})));
}

TEST(OnMiss, AWarmCacheGoesBackToTheSource) {
  const Sandbox sandbox;
  ASSERT_TRUE(printed(sandbox.record(scenario("binary-cache")), {"cache: cold"}));
  const Outcome warm = sandbox.replay(scenario("binary-cache"));
  for (const int call : {2, 15}) {
    EXPECT_TRUE(went_on_like(replay_with_detour(sandbox, scenario("binary-cache"), call), warm));
  }
}

TEST(OnMiss, ACacheFilledAfterTheSwitchStillServesTheDriver) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("binary-cache"), {"--cold"})));
  EXPECT_TRUE(printed(replay_with_detour(sandbox, scenario("binary-cache"), 2), {"cache: cold"}));
  EXPECT_TRUE(printed(sandbox.replay(scenario("binary-cache")), {"cache: warm"}));
  EXPECT_TRUE(printed(sandbox.run(scenario("binary-cache")), {"cache: warm"}));
}

TEST(OnMiss, NeverLoadsABinaryThatHasNoSource) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.run(launcher_arguments({sandbox.launcher, "run"}, {}, scenario("binary-cache")))));
  ASSERT_TRUE(printed(sandbox.record(scenario("binary-cache"), {"--as", "generic"}), {"cache: warm"}));
  EXPECT_TRUE(ended(replay_with_detour(sandbox, scenario("binary-cache"), 15), status_unable, {"no source", "--cold"}));
  EXPECT_TRUE(contains(replay_with_detour(sandbox, scenario("binary-cache"), 2).out, "returned -42"));
}

}  // namespace
}  // namespace e2e
