// clmimic rerun: a trace stands in for the program.

#include "tests/e2e/harness/assertions.hpp"

namespace e2e {
namespace {

constexpr int status_finding = status_diverged;

Outcome rerun(const Sandbox& sandbox, const Arguments& options = {}) {
  Arguments arguments{sandbox.launcher, "rerun", sandbox.trace};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return sandbox.run(arguments);
}

testing::AssertionResult matched(const Outcome& outcome) {
  return outcome.err.empty() ? succeeded(outcome) : failure(outcome, "nothing on standard error");
}

std::string kernel_with(const std::string& statement) {
  return "kernel void work(global float* out, global const float* in, uint count) {\n"
         "  const size_t i = get_global_id(0);\n  " +
         statement + "\n}\n";
}

const std::string doubling = kernel_with("out[i] = in[i] * 2;");
const std::string faulting = kernel_with("out[i + (i == 7 ? 1L << 36 : 0)] = in[i] * 2;");

// Records scenario "kernel-from-file" on the simulator.
class Report : public testing::Test, protected Sandbox {
 protected:
  void record_kernel(const std::string& source, const std::string& profile = "generic",
                     const std::string& name = "user.cl") {
    const auto file = add_file(name, source);
    ASSERT_TRUE(succeeded(record(scenario("kernel-from-file", name), {"--as", profile, "--check", "none"})));
    std::filesystem::remove(file);
  }
};

class Rerun : public testing::TestWithParam<std::string> {};

TEST_P(Rerun, MatchesARecordingFromPocl) {
  const Sandbox sandbox;
  const std::string name = GetParam().substr(0, GetParam().find('_'));
  const std::string variation = GetParam().substr(std::min(name.size() + 1, GetParam().size()));
  ASSERT_TRUE(succeeded(sandbox.record(scenario(name, variation))));
  EXPECT_TRUE(matched(rerun(sandbox)));
}

INSTANTIATE_TEST_SUITE_P(Scenario, Rerun,
                         testing::Values("binary", "blocked-while-another-thread-works", "callback-sets-user-event",
                                         "child-processes", "compile-and-link", "context-from-type", "errors",
                                         "failed-user-event", "fork-after-opencl", "hand-over_callback",
                                         "hand-over_poll", "hand-over_thread", "headers-on-disk", "image-host-pointer",
                                         "image-map", "in-place-behind-a-gate", "kernel-objects", "maps",
                                         "native-kernel", "non-blocking-callback", "out-of-order-queue",
                                         "padded-elements", "random_1", "random_2", "random_36", "rectangles",
                                         "relay-through-host-memory", "sub-buffers", "svm-free-callback",
                                         "svm-linked-list", "thread-sets-user-event", "threads-sharing-a-queue"),
                         identifier_name);

TEST(Rerun, MatchesTheRecordingsOfAnH100) {
  Sandbox sandbox;
  for (const std::string name : {"blur", "clinfo", "histogram", "pipeline", "saxpy"}) {
    sandbox.trace = std::filesystem::path(paths::corpus) / (name + ".trace");
    EXPECT_TRUE(matched(rerun(sandbox))) << name;
  }
}

TEST(Rerun, SaysWhichDeviceStandsIn) {
  Sandbox sandbox;
  sandbox.trace = std::filesystem::path(paths::corpus) / "saxpy.trace";
  EXPECT_TRUE(ended(rerun(sandbox, {"--real"}), 0, {"(Portable Computing Language) stands in for 'NVIDIA H100"}));
  EXPECT_TRUE(ended(rerun(sandbox, {"--as", "intel-cpu"}), 0, {"(Intel(R) OpenCL) stands in for 'NVIDIA H100"}));
  EXPECT_TRUE(ended(rerun(sandbox, {"--real", "--platform", "absent"}), status_unable, {"no platform matches"}));
  EXPECT_TRUE(ended(rerun(sandbox, {"--real", "--as", "pocl"}), status_unable, {"cannot both"}));
}

TEST(Rerun, OutlivesADriverThatCrashesOrHangs) {
  Sandbox sandbox(Driver::mock);
  sandbox.trace = std::filesystem::path(paths::corpus) / "saxpy.trace";
  EXPECT_TRUE(ended(rerun(sandbox, {"--as", "amd-crash-on-start"}), status_finding, {"signal 11"}));
  sandbox.environment["MOCK_FAULT"] = "clCreateContext@1=abort";
  EXPECT_TRUE(ended(rerun(sandbox, {"--real"}), status_finding, {"clCreateContext (#", "signal 6"}));
  sandbox.environment["MOCK_FAULT"] = "clCreateContext@1=hang";
  EXPECT_TRUE(ended(rerun(sandbox, {"--real", "--time-limit", "0.3"}), status_unable, {"--time-limit"}));
}

TEST(Rerun, FindsCommandsThatNothingOrders) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("hand-over"), {"--as", "generic", "--check", "none"})));
  EXPECT_TRUE(ended(rerun(sandbox), status_finding, {"[unordered]", "at call #"}));
}

TEST(Rerun, AsksForAColdRecordingIfABinaryHasNoSource) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.run(scenario("binary-cache"))));
  ASSERT_TRUE(succeeded(sandbox.record(scenario("binary-cache"))));
  EXPECT_TRUE(ended(rerun(sandbox), status_unable, {"--cold"}));
}

TEST_F(Report, TurnsAFaultIntoASourceLine) {
  record_kernel(faulting, "nvidia-h100");
  EXPECT_TRUE(ended(rerun(*this, {"--report", "findings.json"}), status_finding,
                    {"out-of-bounds write in kernel 'work' (program-1.cl:3:", "work-item (7, 0, 0)",
                     "created at call #", "launched at call #", "in the recording, clFinish (#"}));
  EXPECT_TRUE(contains(read_file(root / "findings.json"), "call #"));
  EXPECT_TRUE(ended(rerun(*this, {"--check", "none"}), 0, {"the recorded failure happens here too"}));
  EXPECT_TRUE(ended(rerun(*this, {"--check", "none", "--as", "generic"}), status_finding, {"CL_SUCCESS here"}));
  EXPECT_TRUE(ended(rerun(*this, {"--check", "none", "--as", "pocl"}), status_finding,
                    {"imitating pocl's crash", "a kernel that made a wild access"}));
}

TEST_F(Report, PassesOnceAnEditMendsTheFault) {
  record_kernel(faulting, "nvidia-h100", "learns-late.cl");
  add_file("my fïx.cl", "\xEF\xBB\xBF// Mended.\r\n" + doubling);
  EXPECT_TRUE(ended(rerun(*this, {"--source", "my fïx.cl"}), 0, {"the recorded failure no longer happens"}));
  add_file("no-fix.cl", "\n" + faulting);
  EXPECT_TRUE(ended(rerun(*this, {"--source", "1=no-fix.cl"}), status_finding, {"(no-fix.cl:4:"}));
  EXPECT_TRUE(ended(rerun(*this, {"--source", "no-fix.cl", "--check", "none"}), status_finding, {"still happens"}));
}

TEST_F(Report, NamesTheFirstElementThatDiffers) {
  record_kernel(doubling, "generic", "blocking.cl");
  add_file("other.cl", kernel_with("out[i] = in[i] * 2 + (i == 12 || i == 99 ? 0.5f : 0);"));
  EXPECT_TRUE(ended(rerun(*this, {"--source", "other.cl"}), status_finding,
                    {"clEnqueueReadBuffer (#", "launch 1 of kernel 'work'", "argument 0 ('out')",
                     "element 12 (float) is 24 in the recording and 24.5 here: off by 0.5", "2 of 256 elements differ",
                     "1 more result differs"}));
  EXPECT_TRUE(matched(rerun(*this, {"--source", "other.cl", "--tolerance", "0.1"})));
  EXPECT_TRUE(matched(rerun(*this, {"--source", "other.cl", "--ignore-results"})));
}

TEST_F(Report, PassesOverBytesThatNothingWrote) {
  record_kernel(kernel_with("if (i % 3 == 0) out[i] = in[i];"));
  EXPECT_TRUE(succeeded(rerun(*this, {"--as", "nvidia-h100"})));
  EXPECT_TRUE(succeeded(rerun(*this, {"--real"})));
  // What is written counts even if it looks like the byte that marks unwritten memory.
  add_file("marks.cl", kernel_with("if (i % 3 == 0) out[i] = i == 9 ? as_float(0xa5a5a5a5) : in[i];"));
  EXPECT_TRUE(ended(rerun(*this, {"--as", "nvidia-h100", "--source", "marks.cl"}), status_finding,
                    {"element 9 (float)", "1 of 256"}));
}

TEST_F(Report, SeesWhatAnEditFailsToWrite) {
  record_kernel(doubling);
  add_file("lazy.cl", kernel_with("if (i != 7) out[i] = in[i] * 2;"));
  EXPECT_TRUE(ended(rerun(*this, {"--source", "lazy.cl"}), status_finding, {"element 7 (float)", "1 of 256"}));
}

TEST_F(Report, SaysWhenAResultComesFromUnsetMemory) {
  record_kernel(kernel_with("out[i] += in[i];"));
  EXPECT_TRUE(ended(rerun(*this, {"--as", "nvidia-h100"}), status_finding, {"memory that was never set"}));
}

TEST_F(Report, TakesEditedHeadersAndFolders) {
  const auto header = add_file("index.h", "#define INDEX (i + 1)\n");
  record_kernel("#include \"index.h\"\n" + kernel_with("out[INDEX] = in[i];"));
  std::filesystem::remove(header);
  const auto rerun_with = [&](const std::string& source) {
    return rerun(*this, {"--ignore-results", "--source", source});
  };
  EXPECT_TRUE(ended(rerun(*this), status_finding, {"out-of-bounds write"}));

  const std::string mended = "#define INDEX i\n";
  EXPECT_TRUE(matched(rerun_with(add_file("mine/index.h", mended))));
  EXPECT_TRUE(matched(rerun_with("index.h=" + add_file("another.h", mended).string())));
  ASSERT_TRUE(succeeded(show({"--extract", "parts"})));
  EXPECT_TRUE(ended(rerun_with("parts"), status_finding, {"has been edited", "out-of-bounds write"}));
  add_file("parts/program-1-header-1.h", mended);
  EXPECT_TRUE(matched(rerun_with("parts")));
}

TEST_F(Report, RefusesEditsThatMatchNothingOrDoNotBuild) {
  record_kernel(kernel_with("out[i] = in[i];\n#ifdef LOUD\n  if (i == 5) printf(\"%.1f\\n\", in[i]);\n#endif"));
  add_file("stranger.cl", "kernel void stranger() {}");
  EXPECT_TRUE(ended(rerun(*this, {"--source", "stranger.cl"}), status_unable, {"matches nothing"}));
  EXPECT_TRUE(ended(rerun(*this, {"--source", "7=stranger.cl"}), status_unable, {"matches nothing"}));
  EXPECT_TRUE(ended(rerun(*this, {"--source", "absent.cl"}), status_unable, {"absent.cl"}));
  add_file("broken.cl", kernel_with("out[i] = undeclared;"));
  EXPECT_TRUE(ended(rerun(*this, {"--source", "broken.cl"}), status_finding,
                    {"CL_BUILD_PROGRAM_FAILURE", "broken.cl:3:", "undeclared"}));
  EXPECT_TRUE(replayed(rerun(*this, {"--build-options=-DLOUD"}), "5.0\n5.0\n"));
}

TEST(Rerun, RefusesOptionsThatTheRecordedDriverRefused) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("refused-options"))));
  EXPECT_TRUE(ended(rerun(sandbox), 0, {"-fplugin=absent.so"}));
}

TEST_F(Report, RerunsWhatIsWholeOfATruncatedTrace) {
  record_kernel(doubling);
  std::filesystem::resize_file(trace, std::filesystem::file_size(trace) - 9);
  EXPECT_TRUE(ended(rerun(*this), status_unable, {"truncated"}));
}

}  // namespace
}  // namespace e2e
