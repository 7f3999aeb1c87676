// When the driver, the program, the disk or the trace goes wrong, or something cannot be recorded.

#include <csignal>

#include "harness/assertions.hpp"

namespace e2e {
namespace {

const char* const unfinished = "did not return";

// The trace opens, and its one unfinished call is `call`.
testing::AssertionResult ends_inside(const Sandbox& sandbox, const std::string& call) {
  const Outcome shown = sandbox.show();
  int found = 0;
  for (const std::string& line : lines_with(shown.out, unfinished)) {
    found += contains(line, call + "(") ? 1 : 0;
  }
  return found == 1 ? succeeded(shown) : failure(shown, "one " + call + " that " + unfinished);
}

struct Fault : Named {
  const char* scenario;
  std::string call;
  std::string effect;
  int status;
};

using DriverFault = testing::TestWithParam<Fault>;

TEST_P(DriverFault, HappensAgainAtTheSameCall) {
  const Fault& fault = GetParam();
  Sandbox sandbox(Driver::mock);
  sandbox.environment["MOCK_FAULT"] = fault.call + fault.effect;
  const Outcome bare = sandbox.run(scenario(fault.scenario));
  ASSERT_TRUE(ended(bare, fault.status));

  const Outcome recorded = sandbox.record(scenario(fault.scenario));
  EXPECT_TRUE(ended(recorded, fault.status));
  EXPECT_EQ(recorded.out, bare.out);
  if (fault.status > 128) {
    EXPECT_TRUE(ends_inside(sandbox, fault.call));
  }
  const Outcome replay = sandbox.replay(scenario(fault.scenario));
  EXPECT_TRUE(ended(replay, fault.status));
  EXPECT_EQ(replay.out, bare.out);
}

const std::vector<Fault> errors = {
    {{"InCreatingAContext"}, "transfers", "clCreateContext", "@1=-2", 1},
    {{"InTheThirdOfThreeEqualCalls"}, "transfers", "clCreateBuffer", "@3=-4", 1},
    {{"InAWrite"}, "transfers", "clEnqueueWriteBuffer", "@2=-5", 1},
    {{"InARead"}, "transfers", "clEnqueueReadBuffer", "@2=-5", 1},
    {{"InAFinishWithAVendorsCode"}, "transfers", "clFinish", "@2=-9999", 1},
    {{"InABuild"}, "il-program", "clBuildProgram", "@1=-11", 1},
    {{"InALaunch"}, "il-program", "clEnqueueNDRangeKernel", "@1=-5", 1},
};
INSTANTIATE_TEST_SUITE_P(Error, DriverFault, testing::ValuesIn(errors), row_name);

const std::vector<Fault> crashes = {
    {{"InCreatingAContext"}, "transfers", "clCreateContext", "@1=segfault", 128 + SIGSEGV},
    {{"InTheThirdOfThreeEqualCalls"}, "transfers", "clCreateBuffer", "@3=abort", 128 + SIGABRT},
    {{"InAWrite"}, "transfers", "clEnqueueWriteBuffer", "@2=segfault", 128 + SIGSEGV},
    {{"InARead"}, "transfers", "clEnqueueReadBuffer", "@2=segfault", 128 + SIGSEGV},
    {{"InAFinish"}, "transfers", "clFinish", "@2=abort", 128 + SIGABRT},
    {{"InABuild"}, "il-program", "clBuildProgram", "@1=abort", 128 + SIGABRT},
    {{"InALaunch"}, "il-program", "clEnqueueNDRangeKernel", "@1=segfault", 128 + SIGSEGV},
};
INSTANTIATE_TEST_SUITE_P(Crash, DriverFault, testing::ValuesIn(crashes), row_name);

struct Ending : Named {
  const char* variation;
  int status;
};

using ProgramEnding = testing::TestWithParam<Ending>;

TEST_P(ProgramEnding, KeepsItsStatusAndEverythingBeforeIt) {
  const Sandbox sandbox(Driver::mock);
  const Arguments program = scenario("ending", GetParam().variation);
  const Outcome recorded = sandbox.record(program);
  ASSERT_TRUE(ended(recorded, GetParam().status));
  EXPECT_TRUE(printed(sandbox.show(), {"clFinish("}));
  const Outcome replay = sandbox.replay(program);
  EXPECT_TRUE(ended(replay, GetParam().status));
  EXPECT_EQ(replay.out, recorded.out);
}

const std::vector<Ending> endings = {
    {{"Abort"}, "abort", 128 + SIGABRT},
    {{"Segfault"}, "segfault", 128 + SIGSEGV},
    {{"Kill"}, "kill", 128 + SIGKILL},
    {{"ExitStatus"}, "exit-3", 3},
    {{"ExitWithoutHandlers"}, "immediate-exit", 0},
};
INSTANTIATE_TEST_SUITE_P(By, ProgramEnding, testing::ValuesIn(endings), row_name);

// A recording whose driver hangs in the second of three rounds.
struct HungRecording : testing::Test {
  Command command() {
    sandbox.environment["MOCK_FAULT"] = "clEnqueueReadBuffer@2=hang";
    return sandbox.record_command(scenario("transfers"));
  }

  void expect_trace_up_to_the_hang() const {
    EXPECT_TRUE(ends_inside(sandbox, "clEnqueueReadBuffer"));
    EXPECT_EQ(lines_with(sandbox.show().out, "clEnqueueWriteBuffer(").size(), 2U);
    const Outcome replay = sandbox.replay(scenario("transfers"), {"--wait-limit", "1"});
    EXPECT_NE(replay.status, 0);
    EXPECT_EQ(lines_with(replay.out, "round").size(), 1U) << replay.out << replay.err;
  }

  Sandbox sandbox{Driver::mock};
  Process launcher{command()};
  pid_t program = std::stoi(launcher.wait_for_line("hanging "));
};

TEST_F(HungRecording, SurvivesKillingTheProgram) {
  kill(program, SIGKILL);
  EXPECT_TRUE(ended(launcher.wait(), 128 + SIGKILL));
  expect_trace_up_to_the_hang();
}

TEST_F(HungRecording, SurvivesKillingTheLauncher) {
  kill(launcher.id(), SIGKILL);
  EXPECT_TRUE(ended(launcher.wait(), 128 + SIGKILL));
  expect_trace_up_to_the_hang();
}

TEST_F(HungRecording, SurvivesKillingBoth) {
  kill(-launcher.id(), SIGKILL);
  EXPECT_TRUE(ended(launcher.wait(), 128 + SIGKILL));
  expect_trace_up_to_the_hang();
}

// As `timeout` and CI runners do.
TEST_F(HungRecording, EndsWhenTheLauncherIsAskedToTerminate) {
  kill(launcher.id(), SIGTERM);
  EXPECT_TRUE(ended(launcher.wait(), 128 + SIGTERM));
  expect_trace_up_to_the_hang();
}

TEST(FullDisk, StopsTheRecordingAndNotTheProgram) {
  const Sandbox sandbox(Driver::mock);
  const Outcome bare = sandbox.run(scenario("stream"));
  Command command = sandbox.record_command(scenario("stream"));
  command.file_size_limit = std::size_t{20} << 20;
  const Outcome recorded = Process(command).wait();
  EXPECT_TRUE(ended(recorded, status_unable, {"clmimic"}));
  EXPECT_EQ(recorded.out, bare.out);
  EXPECT_TRUE(printed(sandbox.show(), {"clEnqueueWriteBuffer("}));

  const Outcome replay = sandbox.replay(scenario("stream"));
  EXPECT_TRUE(replay.status == status_diverged || replay.status == status_unable) << replay.status << replay.err;
  EXPECT_TRUE(contains(replay.out, "round 0") && bare.out.starts_with(replay.out)) << replay.out;
}

TEST(FullDisk, FromTheStartIsNoSuccess) {
  const Sandbox sandbox(Driver::mock);
  Command command = sandbox.record_command(scenario("stream"));
  command.file_size_limit = 4096;
  EXPECT_TRUE(ended(Process(command).wait(), status_unable, {"clmimic"}));
}

struct Feature : Named {
  const char* scenario;
  const char* phrase;
  Driver driver;
};

using Unrecordable = testing::TestWithParam<Feature>;

TEST_P(Unrecordable, StillWorksAndIsNamedByRecordShowAndReplay) {
  const Feature& feature = GetParam();
  const Sandbox sandbox(feature.driver);
  const Outcome bare = sandbox.run(scenario(feature.scenario));
  ASSERT_TRUE(printed(bare, {"result:"}));
  const Outcome recorded = sandbox.record(scenario(feature.scenario));
  EXPECT_TRUE(ended(recorded, 0, {feature.phrase}));
  EXPECT_EQ(recorded.out, bare.out);
  EXPECT_TRUE(printed(sandbox.show(), {feature.phrase}));
  const Outcome replay = sandbox.replay(scenario(feature.scenario));
  EXPECT_TRUE(ended(replay, status_unable, {feature.phrase}));
  EXPECT_FALSE(contains(replay.out, "result:"));
}

const std::vector<Feature> features = {
    {{"UnknownExtensionFunction"}, "unknown-extension", "clConcatenateBuffersMOCK", Driver::mock},
    {{"GraphicsInterop"}, "gl-interop", "clCreateFromGLBuffer", Driver::mock},
    {{"FineGrainedSvm"}, "svm-fine-grained", "fine-grained SVM", Driver::pocl},
};
INSTANTIATE_TEST_SUITE_P(Feature, Unrecordable, testing::ValuesIn(features), row_name);

TEST(UnknownExtensionFunction, DoesNoHarmWhenItIsOnlyLookedUp) {
  const Sandbox sandbox(Driver::mock);
  const Arguments program = scenario("unknown-extension", "not-called");
  const Outcome recorded = sandbox.record(program);
  ASSERT_TRUE(succeeded(recorded));
  EXPECT_FALSE(contains(recorded.err, "clConcatenateBuffersMOCK"));
  EXPECT_TRUE(replayed(sandbox.replay(program), recorded.out));
}

struct DamagedTrace : testing::Test {
  void SetUp() override {
    ASSERT_TRUE(succeeded(recorded));
    intact = read_file(sandbox.trace);
  }

  // Damage may miss everything that a replay needs, but must never crash a reader or change a result.
  // Returns whether the replay noticed it.
  bool expect_no_wrong_answer(const std::string& damaged) const {
    write_file(sandbox.trace, damaged);
    const Outcome shown = sandbox.show();
    EXPECT_TRUE(shown.status == 0 || shown.status == status_unable) << shown.status << shown.err;
    const Outcome replay = sandbox.replay(scenario("transfers"));
    if (replay.status == 0) {
      EXPECT_EQ(replay.out, recorded.out);
      return false;
    }
    EXPECT_TRUE(replay.status == status_diverged || replay.status == status_unable) << replay.status << replay.err;
    EXPECT_TRUE(recorded.out.starts_with(replay.out)) << replay.out;
    return true;
  }

  static constexpr std::size_t places = 40;
  Sandbox sandbox{Driver::mock};
  Outcome recorded = sandbox.record(scenario("transfers"));
  std::string intact;
};

TEST_F(DamagedTrace, NeverGivesAWrongAnswerWhenCutShort) {
  int noticed = 0;
  for (std::size_t place = 1; place < places; ++place) {
    const std::size_t length = intact.size() * place / places;
    SCOPED_TRACE("cut to " + std::to_string(length) + " bytes");
    noticed += expect_no_wrong_answer(intact.substr(0, length)) ? 1 : 0;
  }
  EXPECT_GT(noticed, 0);
}

TEST_F(DamagedTrace, NeverGivesAWrongAnswerWithAByteChanged) {
  int noticed = 0;
  for (std::size_t place = 0; place < places; ++place) {
    const std::size_t offset = intact.size() * place / places;
    SCOPED_TRACE("changed byte " + std::to_string(offset));
    std::string damaged = intact;
    damaged[offset] = static_cast<char>(~damaged[offset]);
    noticed += expect_no_wrong_answer(damaged) ? 1 : 0;
  }
  EXPECT_GT(noticed, 0);
}

TEST_F(DamagedTrace, IsRefusedByNameWhenItIsNoTraceAtAll) {
  for (const std::string& contents : {std::string(), intact.substr(0, 3), std::string(100'000, '\0'),
                                      std::string("version https://git-lfs.github.com/spec/v1\n")}) {
    write_file(sandbox.trace, contents);
    EXPECT_TRUE(ended(sandbox.show(), status_unable, {"run.trace"}));
    const Outcome replay = sandbox.replay(scenario("transfers"));
    EXPECT_TRUE(ended(replay, status_unable, {"run.trace"}));
    EXPECT_EQ(replay.out, "");
  }
}

}  // namespace
}  // namespace e2e
