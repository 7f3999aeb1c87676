// show's filters, its first failure, and the index of a large trace.

#include <fcntl.h>

#include <nlohmann/json.hpp>
#include <random>

#include "tests/e2e/harness/assertions.hpp"
#include "traces/locked_trace.hpp"
#include "traces/trace.hpp"

namespace e2e {
namespace {

using Json = nlohmann::json;
using Lines = std::vector<std::string>;

Json summary_of(const Sandbox& sandbox) { return Json::parse(sandbox.show({"--summary", "--json"}).out); }
Json log_of(const Sandbox& sandbox, Arguments filters) {
  filters.emplace_back("--json");
  return Json::parse(sandbox.show(filters).out).at("log");
}
std::string number_of(const std::string& line) { return line.substr(1, line.find(' ') - 1); }

TEST(ShowFilters, KeepTheLinesOfTheFullListing) {
  const Sandbox sandbox(Driver::mock);
  ASSERT_TRUE(succeeded(sandbox.record(scenario("jobs", "3"))));
  const std::string all = sandbox.show().out;
  const Lines launches = lines_with(all, " clEnqueueNDRangeKernel(");
  ASSERT_EQ(launches.size(), 6U);
  EXPECT_TRUE(contains(launches[5], "kernel#1 increase@6,") && contains(launches[5], "event=event#3")) << launches[5];

  EXPECT_EQ(lines_of(sandbox.show({"--call", "clEnqueue*Kernel"}).out), launches);
  EXPECT_EQ(lines_of(sandbox.show({"--call", "clfinish", "--call", "clFlush"}).out), lines_with(all, " clFinish("));
  const std::string range = number_of(launches[1]) + "-" + number_of(launches[3]);
  EXPECT_EQ(lines_of(sandbox.show({"--call", "*Kernel", "--range", range, "--thread", "0", "--process", "0"}).out),
            Lines(launches.begin() + 1, launches.begin() + 4));
  EXPECT_EQ(lines_of(sandbox.show({"--range", "#" + number_of(launches[2])}).out), Lines{launches[2]});
  EXPECT_EQ(lines_of(sandbox.show({"--failed"}).out), lines_with(without_lines_with(all, "CL_SUCCESS"), ") = CL_"));
  EXPECT_TRUE(ended(sandbox.show({"--thread", "1"}), 0, {"no call passes"}));
}

TEST(ShowFilters, AreRefusedWithTheCause) {
  const Sandbox sandbox(Driver::mock);
  ASSERT_TRUE(succeeded(sandbox.record(scenario("jobs", "1"))));
  const std::vector<std::pair<Arguments, std::string>> mistakes = {
      {{"--call", "clFinnish"}, "the nearest is 'clFinish'"},
      {{"--kernel", "increse"}, "the nearest is 'increase'"},
      {{"--kernel", "increase@3"}, "launched 2 times"},
      {{"--kernel", "increase@0"}, "counts from 1"},
      {{"--range", "9-3"}, "not a range"},
      {{"--thread", "-1"}, "--thread"},
      {{"--process", "1"}, "no process 1"},
      {{"--summary", "--failed"}, "takes no filter"},
      {{"--format", "npy"}, "for --extract"},
  };
  for (const auto& [options, cause] : mistakes) {
    const Outcome shown = sandbox.show(options);
    EXPECT_TRUE(ended(shown, status_unable, {cause}));
    EXPECT_EQ(shown.out, "");
  }
}

TEST(ShowKernel, GivesTheArgumentsAsTheyStood) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("kernel-objects"))));
  // The clone was made before the second argument changed, and is launched first.
  const Outcome clone = sandbox.show({"--kernel", "add@1"});
  EXPECT_TRUE(printed(clone, {"clCloneKernel(", "uint* values = mem#1, of 1,024 bytes", "uint amount = 5\n"}));
  EXPECT_EQ(lines_with(clone.out, "clSetKernelArg(").size(), 2U);
  const Json original = log_of(sandbox, {"--kernel", "add@2"}).back();
  EXPECT_EQ(original["launch"], 2);
  EXPECT_EQ(original["kernel_arguments"][1], Json::parse(R"({"index":1,"name":"amount","type":"uint","value":"100"})"));
}

TEST(ShowKernel, TellsANullBufferFromLocalMemory) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("local-and-null-arguments"))));
  EXPECT_TRUE(printed(sandbox.show({"--kernel", "reverse"}),
                      {"scratch = 64 bytes of local memory\n", "uint* unused = NULL\n"}));
}

TEST(ShowKernel, NumbersLaunchesThroughAllProcesses) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("child-processes"))));
  const Outcome third = sandbox.show({"--kernel", "scale@3"});
  EXPECT_TRUE(printed(third, {"scale@3,", "uint factor = 5\n"}));
  EXPECT_EQ(lines_with(third.out, "#2.").size(), 5U) << third.out;
  EXPECT_EQ(log_of(sandbox, {"--process", "3", "--call", "*NDRange*"}).at(0)["launch"], 4);
}

TEST(ShowFailed, HasTheBuildLogAndWhatTheDriverSaid) {
  const Sandbox building;
  ASSERT_TRUE(succeeded(building.record(scenario("recover-from-failed-build"))));
  EXPECT_TRUE(printed(building.show({"--failed"}), {"= CL_BUILD_PROGRAM_FAILURE\n    | ", "undeclared_name"}));
  EXPECT_TRUE(contains(log_of(building, {"--failed"}).back()["build_log"].get<std::string>(), "undeclared_name"));

  const Sandbox notified(Driver::mock);
  ASSERT_TRUE(succeeded(notified.record(scenario("context-notification"))));
  EXPECT_TRUE(printed(notified.show({"--failed"}), {"clCreateBuffer(", "\n    the driver said: "}));
}

TEST(ShowFailed, HasCommandsThatFailedLater) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("failed-user-event"))));
  EXPECT_TRUE(printed(sandbox.show({"--failed"}), {"clWaitForEvents("}));
  EXPECT_FALSE(summary_of(sandbox)["first_failure"]["carried_on"]);
}

struct Spoilt : Named {
  const char* fault;
  const char* call;
  const char* kind;
  std::vector<int> in_flight;
};

using FirstFailure = testing::TestWithParam<Spoilt>;

TEST_P(FirstFailure, IsNotAProbe) {
  Sandbox sandbox(Driver::mock);
  sandbox.environment["MOCK_FAULT"] = GetParam().fault;
  sandbox.record(scenario("jobs", "3"));
  const Json failure = summary_of(sandbox)["first_failure"];
  EXPECT_EQ(failure["call"], GetParam().call);
  EXPECT_EQ(failure["kind"], GetParam().kind);
  EXPECT_FALSE(failure["carried_on"]);
  std::vector<int> in_flight;
  for (const Json& launch : failure["in_flight"]) {
    in_flight.push_back(launch["launch"]);
    const std::string label = "increase@" + launch["launch"].dump();
    EXPECT_TRUE(printed(sandbox.show({"--summary"}), {"in flight: " + label}));
    EXPECT_EQ(log_of(sandbox, {"--failed", "--kernel", label}).back()["number"], failure["number"]);
  }
  EXPECT_EQ(in_flight, GetParam().in_flight);
}

const std::vector<Spoilt> spoilt = {
    {{"FaultAtAFinish"}, "clFinish@2=-9999", "clFinish", "fault", {3, 4}},
    {{"InvalidQueueAtAFinish"}, "clFinish@3=-36", "clFinish", "fault", {5, 6}},
    {{"FaultAtARead"}, "clEnqueueReadBuffer@2=-5", "clEnqueueReadBuffer", "fault", {}},
    {{"Crash"}, "clEnqueueNDRangeKernel@4=abort", "clEnqueueNDRangeKernel", "never returned", {3, 4}},
    {{"RefusedLaunch"}, "clEnqueueNDRangeKernel@3=-54", "clEnqueueNDRangeKernel", "refused", {}},
    {{"Allocation"}, "clCreateBuffer@3=-4", "clCreateBuffer", "refused", {}},
};
INSTANTIATE_TEST_SUITE_P(Show, FirstFailure, testing::ValuesIn(spoilt), row_name);

TEST(Show, SaysThatTheProgramCarriedOnFromAProbe) {
  const Sandbox sandbox(Driver::mock);
  ASSERT_TRUE(succeeded(sandbox.record(scenario("jobs", "1"))));
  EXPECT_TRUE(printed(sandbox.show({"--summary"}), {"clCreateBuffer failed with", "and the program carried on"}));
}

TEST(Show, BlamesACrashBetweenCallsOnTheLaunchesInFlight) {
  const Sandbox sandbox(Driver::mock);
  sandbox.record(scenario("jobs", "abort"));
  EXPECT_TRUE(
      printed(sandbox.show({"--summary"}), {"of increase@2 was in flight when a signal", "in flight: increase@1"}));
}

// Long enough for an index with three sections. The last round faults.
struct IndexedTrace : testing::Test {
  void SetUp() override {
    sandbox.environment["MOCK_FAULT"] = "clFinish@9000=-9999";
    sandbox.record(scenario("jobs", "9000"));
    survey_offset = clmimic::Trace(sandbox.trace).survey_offset();
    ASSERT_NE(survey_offset, 0U);
  }

  Sandbox sandbox{Driver::mock};
  std::uint64_t survey_offset = 0;
};

TEST_F(IndexedTrace, AnswersAsTheCallsThemselvesDo) {
  const std::string all = sandbox.show().out;
  const Outcome late = sandbox.show({"--kernel", "increase@17000"});
  EXPECT_TRUE(printed(late, {"clCreateKernel(", "argument 0: mem#8500, of 4 bytes", "event=event#8500"}));
  for (const std::string& line : lines_with(late.out + sandbox.show({"--range", "65000-66000"}).out, " cl")) {
    ASSERT_TRUE(contains(all, "\n" + line + "\n")) << line;
  }

  Json indexed = summary_of(sandbox);
  EXPECT_EQ(indexed["first_failure"]["in_flight"][1]["launch"], 18000);
  std::filesystem::resize_file(sandbox.trace, survey_offset);
  Json scanned = summary_of(sandbox);
  EXPECT_TRUE(contains(scanned["incomplete"].get<std::string>(), "truncated"));
  scanned["incomplete"] = nullptr;
  EXPECT_EQ(scanned, indexed);
}

TEST_F(IndexedTrace, ReadsOnlyTheSectionsThatItNeeds) {
  const std::vector<std::uint64_t> segments = clmimic::Trace(sandbox.trace).processes().at(0).segments;
  const Outcome last_calls = sandbox.show({"--range", "70000-"});
  clmimic::File(sandbox.trace, O_WRONLY).write_at(segments.at(segments.size() * 2 / 3) + 100, {"damage"});

  EXPECT_TRUE(printed(sandbox.show({"--summary"}), {"in flight: increase@18000"}));
  EXPECT_TRUE(printed(sandbox.show({"--failed"}), {"clGetDeviceInfo(", "= -9999"}));
  EXPECT_TRUE(replayed(sandbox.show({"--range", "70000-"}), last_calls.out));
  const Outcome cut_short = sandbox.show({"--json", "--range", "40000-", "--call", "clFinish"});
  EXPECT_TRUE(ended(cut_short, status_unable, {"damaged"}));
  EXPECT_TRUE(Json::accept(cut_short.out));

  for (const char* signal : {"", "trap '' PIPE; "}) {
    const std::string script = std::string(signal) + R"("$0" show "$1" | head -n 1)";
    EXPECT_TRUE(replayed(sandbox.run({"sh", "-c", script, sandbox.launcher, sandbox.trace}),
                         lines_of(sandbox.show({"--summary"}).out).at(0) + "\n"));
  }
}

TEST_F(IndexedTrace, ComesToNoHarmFromAForgedSurvey) {
  clmimic::Segment genuine;
  clmimic::Trace(sandbox.trace).read_segment(survey_offset, genuine);
  std::mt19937 random(1);
  for (int round = 0; round < 24; ++round) {
    std::string forged = genuine.records;
    for (int change = 0; change < 2; ++change) {
      forged[random() % forged.size()] = static_cast<char>(random() % 128);
    }
    std::string unused;
    clmimic::Frame frame = make_frame(clmimic::FrameKind::index, forged, clmimic::digest_of(forged), false, unused);
    frame.header.number = genuine.header.number;
    clmimic::LockedTrace(sandbox.trace).append(frame);
    const Outcome shown = sandbox.show(round % 2 == 0 ? Arguments{"--summary"} : Arguments{"--range", "70000-70010"});
    EXPECT_TRUE(shown.status == 0 || shown.status == status_unable) << round << ": " << shown.status << shown.err;
  }
}

}  // namespace
}  // namespace e2e
