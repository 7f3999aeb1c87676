// `diff` finds what differs between two recordings, and nothing that does not matter.

#include "tests/e2e/harness/assertions.hpp"

namespace e2e {
namespace {

class Pair : public Sandbox {
 public:
  using Sandbox::Sandbox;

  void record_a(const Arguments& program) { record_as("ä a.trace", program); }
  void record_b(const Arguments& program) { record_as("b.trace", program); }

  Outcome diff(const Arguments& options = {}) const {
    Arguments arguments{launcher, "diff", "ä a.trace", "b.trace"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return run(arguments);
  }

 private:
  void record_as(const char* name, const Arguments& program) {
    trace = root / name;
    record(program);
    ASSERT_TRUE(std::filesystem::exists(trace));
  }
};

// Standard output has the phrases in this order, and none of `absent`.
testing::AssertionResult differed(const Outcome& outcome, const Phrases& phrases, const Phrases& absent = {}) {
  std::size_t position = 0;
  for (const std::string& phrase : phrases) {
    position = outcome.out.find(phrase, position);
    if (position == std::string::npos) {
      return failure(outcome, "'" + phrase + "' next on standard output");
    }
  }
  for (const std::string& phrase : absent) {
    if (contains(outcome.out, phrase)) {
      return failure(outcome, "no '" + phrase + "'");
    }
  }
  return ended(outcome, status_diverged);
}

TEST(Diff, SaysThatDroppedDataWasNotCompared) {
  Pair pair;
  pair.record_a(scenario("upload-write"));
  ASSERT_TRUE(succeeded(pair.run({pair.launcher, "trim", pair.trace, "-o", "b.trace", "--drop-data"})));
  const Outcome outcome = pair.diff();
  EXPECT_TRUE(printed(outcome, {"Data that was dropped from 'b.trace' was not compared"}));
  EXPECT_FALSE(contains(outcome.out, "same results"));
  EXPECT_TRUE(printed(pair.diff({"--json"}), {R"("all_data_compared": false)"}));
}

struct Variation : Named {
  const char* scenario;
  const char* in_b;
  // None if the two do not differ.
  Phrases phrases = {};
  Phrases absent = {};
  Driver driver = Driver::pocl;
};

using Recordings = testing::TestWithParam<Variation>;

TEST_P(Recordings, Compare) {
  const Variation& variation = GetParam();
  Pair pair(variation.driver);
  pair.record_a(scenario(variation.scenario));
  pair.record_b(scenario(variation.scenario, variation.in_b));
  EXPECT_TRUE(variation.phrases.empty() ? printed(pair.diff(), {"No differences"})
                                        : differed(pair.diff(), variation.phrases, variation.absent));
}

const std::vector<Variation> alike = {
    {{"Polls"}, "user-event", "more-polls"},
    {{"Queries"}, "queries", "none"},
    {{"Threads"}, "threads-sharing-a-queue", "reversed"},
    {{"ThreadsFarApart"}, "threads-far-apart", "reversed", {}, {}, Driver::mock},
    {{"Processes"}, "child-processes", "reversed"},
    {{"TemporaryDirectories"}, "headers-on-disk", "other-header-comment"},
    {{"JunkThatIsOverwritten"}, "junk-stored-over", "other-junk"},
    {{"PaddingOfArguments"}, "padded-arguments", "other-struct-padding"},
    {{"PaddingOfElements"}, "padded-elements", "other-vector-padding"},
    {{"AddressesInSvm"}, "svm-linked-list", ""},
    {{"HostAddress"}, "stored-address", "other-run", {}, {}, Driver::mock},
    {{"RoundingOfAnInput"}, "compared-floats", "rounded-input"},
};
INSTANTIATE_TEST_SUITE_P(Alike, Recordings, testing::ValuesIn(alike), row_name);

const std::vector<Variation> unlike = {
    {{"Upload"},
     "upload-write",
     "changed",
     {"the input already differs: argument 0 ('in') of launch 1 of kernel 'scale'", "element 4 (uint)",
      "clEnqueueWriteBuffer", "the inputs already differed"}},
    {{"UploadThatNoKernelReads"}, "large-transfer", "changed", {"clEnqueueWriteBuffer", "byte 5000016"}},
    {{"SkippedElement"}, "bytes-with-a-border", "other-background", {"the kernel skipped this element"}},
    {{"Pixel"}, "image-write", "other-sampler", {"addressing_mode", "(uchar4)", "the inputs already differed"}},
    {{"Structure"}, "padded-arguments", "other-member", {"{.tag = 10, .value = 20} in A and {.tag = 10, .value = 21}"}},
    {{"LocalSize"}, "one-launch", "other-local-size", {"local_work_size is {16} in A and {8} in B", "agrees"}},
    {{"Source"}, "source", "other-body", {"another source", "A, line 4:", "B, line 4:", "Data", "another source"}},
    {{"Header"}, "headers-on-disk", "other-nested-header", {"detail/nested.h", "NESTED 10", "NESTED 20"}},
    {{"Options"}, "options", "other-macro", {"only A: -D OFFSET=1", "only B: -D OFFSET=2"}},
    {{"FailedBuild"},
     "compared-floats",
     "broken",
     {"only B: -D out=", "CL_BUILD_PROGRAM_FAILURE in B", "log of B: error"}},
    {{"Module"}, "il-program", "other-il", {"is of IL that differs", "Data"}, {}, Driver::mock},
    {{"MissingLaunch"}, "one-launch", "no-launch", {"launch 1 of kernel 'scale'", "is only in A", "Data"}},
    {{"OneChild"}, "child-processes", "one-changed", {"argument 2 ('factor') is 7 in A and 9 in B"}, {"only in"}},
    {{"CallsInsertedInALoop"},
     "vendor-path",
     "other-vendor",
     {"-D OTHER", "5 more like it", "clFinish", "agrees"},
     {"only in A"}},
    {{"LongDetour"}, "long-stretches", "detour", {"clFinish", "49,999 more"}, {"clEnqueue"}, Driver::mock},
    {{"AllButTheEnd"},
     "long-stretches",
     "only-the-end",
     {"is only in A; 19,989 more", "agrees"},
     {"only in B"},
     Driver::mock},
};
INSTANTIATE_TEST_SUITE_P(Unlike, Recordings, testing::ValuesIn(unlike), row_name);

Pair& record_with_smaller_groups(Pair& pair, const Arguments& program) {
  pair.record_a(program);
  pair.environment["POCL_MAX_WORK_GROUP_SIZE"] = "8";
  pair.record_b(program);
  return pair;
}

TEST(Diff, NamesTheLaunchThatGaveOtherOutputsFromTheSameInputs) {
  Pair pair;
  record_with_smaller_groups(pair, scenario("compared-floats"));
  EXPECT_TRUE(differed(pair.diff(), {"Devices and limits", "CL_DEVICE_MAX_WORK_GROUP_SIZE", "Data",
                                     "element 40 (float) is 2 in A and 2.5 in B: off by 0.5 (relative error 0.2)",
                                     "1 of 256 elements differs", "launch 2 of kernel 'shade'", "argument 1 ('bytes')",
                                     "the same inputs gave other outputs"}));
  EXPECT_TRUE(differed(pair.diff({"--json"}), {R"("differ": true)", R"("element": 40)", R"("absolute_error": 0.5)",
                                               R"("same_inputs": true)", R"("launch": 2)"}));
  EXPECT_TRUE(differed(pair.diff({"--tolerance", "0.3"}), {"Only the devices differ"}));
}

TEST(Diff, ForgivesRoundingUnlessAskedForTheSameBits) {
  Pair pair;
  record_with_smaller_groups(pair, scenario("compared-floats", "small-error"));
  EXPECT_TRUE(differed(pair.diff(), {"Only the devices differ", "within the tolerance"}));
  EXPECT_TRUE(differed(pair.diff({"--tolerance", "0"}), {"element 40 (float)"}));
  EXPECT_TRUE(ended(pair.diff({"--tolerance", "-1"}), status_unable, {"--tolerance"}));
}

TEST(Diff, LeadsWithALimitThatTheProgramExceeded) {
  Pair pair;
  record_with_smaller_groups(pair, scenario("one-launch"));
  EXPECT_TRUE(differed(pair.diff(),
                       {"the program uses 16, more than B allows", "succeeded in A, and failed with CL_INVALID_WORK",
                        "local_work_size={16}", "exited with status 1 in B"}));
}

TEST(Diff, NamesTheCallThatCrashed) {
  Pair pair(Driver::mock);
  pair.record_a(scenario("il-program"));
  pair.environment["MOCK_FAULT"] = "clEnqueueReadBuffer@1=segfault";
  pair.record_b(scenario("il-program"));
  EXPECT_TRUE(differed(pair.diff(), {"clEnqueueReadBuffer", "never returned in B", "killed by signal 11"}));
}

TEST(Diff, FindsThatAnH100AndPoclDifferOnlyAsDevices) {
  Pair pair;
  std::filesystem::copy_file(std::string(paths::corpus) + "/saxpy.trace", pair.root / "ä a.trace");
  pair.record_b({std::string(paths::example_prefix) + "saxpy"});
  EXPECT_TRUE(differed(pair.diff(), {"NVIDIA H100", "extensions only in A", "Only the devices differ"}));
}

TEST(Diff, ComparesWhatIsWholeOfATruncatedTrace) {
  Pair pair(Driver::mock);
  pair.record_a(scenario("il-program"));
  const std::string whole = read_file(pair.trace);
  pair.add_file("b.trace", whole.substr(0, whole.size() - 16));
  const Outcome outcome = pair.diff({"--json"});
  EXPECT_TRUE(ended(outcome, status_unable, {"only part of 'b.trace'"}));
  EXPECT_TRUE(contains(outcome.out, R"("complete": false)"));
}

}  // namespace
}  // namespace e2e
