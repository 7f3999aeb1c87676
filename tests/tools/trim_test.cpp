// `trim`: what it keeps, what it leaves out, and that the result still shows what the whole trace did.

#include <regex>

#include "tests/e2e/harness/assertions.hpp"

namespace e2e {
namespace {

namespace fs = std::filesystem;

class Trim : public testing::Test {
 protected:
  explicit Trim(Driver driver = Driver::pocl) : sandbox(driver) {}

  void record_simulated(const Arguments& program, const std::string& profile = "generic") const {
    ASSERT_TRUE(contains(sandbox.record(program, {"--force", "--as", profile}).err, "clmimic: recorded"));
  }
  [[nodiscard]] Outcome tool(const std::string& command, const fs::path& trace, Arguments options = {}) const {
    options.insert(options.begin(), {sandbox.launcher, command, trace});
    return sandbox.run(options);
  }
  [[nodiscard]] Outcome trim(Arguments options = {}) const {
    options.insert(options.end(), {"-o", trimmed, "--force"});
    return tool("trim", sandbox.trace, options);
  }
  [[nodiscard]] std::string listing() const { return tool("show", trimmed).out; }

  Sandbox sandbox;
  const fs::path trimmed = sandbox.root / "trimmed é.trace";
  const Arguments thumbnails{paths::example_prefix + std::string("thumbnails")};
};

TEST_F(Trim, KeepsWhatTheFirstFindingNeeds) {
  record_simulated(thumbnails, "nvidia-h100");
  ASSERT_TRUE(ended(trim(), 0, {"for the first finding"}));
  EXPECT_FALSE(contains(listing(), "count_dark"));
  EXPECT_TRUE(ended(tool("rerun", trimmed), status_diverged, {"misaligned read in kernel 'halve'"}));
}

TEST_F(Trim, KeepsWhatTheFirstFailureNeeds) {
  ASSERT_TRUE(
      contains(sandbox.record(thumbnails, {"--as", "nvidia-h100", "--check", "none"}).err, "clmimic: recorded"));
  ASSERT_TRUE(ended(trim(), 0, {"the first failure, clFinish"}));
  EXPECT_TRUE(printed(tool("show", trimmed), {"in flight: halve@3", "to_float: launched 1 time"}));
  EXPECT_FALSE(contains(listing(), "count_dark"));
  EXPECT_LT(fs::file_size(trimmed), fs::file_size(sandbox.trace));
  EXPECT_LT(fs::file_size(sandbox.trace), 50'000U);
  EXPECT_FALSE(contains(listing(), "clEnqueueReadBuffer"));
  EXPECT_TRUE(ended(tool("rerun", trimmed), status_diverged, {"misaligned read in kernel 'halve'"}));
}

TEST_F(Trim, KeepsOneLaunchAndTheReadOfItsResult) {
  record_simulated(thumbnails, "nvidia-h100");
  ASSERT_TRUE(succeeded(trim({"--keep", "halve@2"})));
  EXPECT_TRUE(printed(tool("show", trimmed), {"halve: launched 2 times", " 6,000 bytes back"}));
  EXPECT_FALSE(contains(listing(), "First failure"));
  EXPECT_TRUE(succeeded(tool("rerun", trimmed, {"--check", "all,-leaks"})));
}

TEST_F(Trim, TakesTheLaunchThatFailedForAKernelWithNoNumber) {
  record_simulated(thumbnails, "nvidia-h100");
  ASSERT_TRUE(ended(trim({"--keep", "halve"}), 0, {"halve@3"}));
  EXPECT_TRUE(contains(listing(), "First failure"));
}

TEST_F(Trim, TakesALaunchByItsCallsNumber) {
  record_simulated(thumbnails, "nvidia-h100");
  const std::string launch = lines_with(sandbox.show().out, "halve@2,").at(0);
  EXPECT_TRUE(ended(trim({"--keep", launch.substr(0, launch.find(' '))}), 0, {"halve@2"}));
  EXPECT_TRUE(ended(trim({"--keep", "0"}), status_unable, {"is no launch"}));
}

TEST_F(Trim, NamesDamageAsTheCause) {
  record_simulated(thumbnails, "nvidia-h100");
  fs::resize_file(sandbox.trace, fs::file_size(sandbox.trace) - 100);
  EXPECT_TRUE(ended(trim(), status_unable, {"truncated"}));
}

TEST_F(Trim, DropsContentsAndStillShowsAFailureThatDoesNotDependOnThem) {
  record_simulated(thumbnails, "nvidia-h100");
  ASSERT_TRUE(succeeded(trim({"--drop-data"})));
  EXPECT_TRUE(ended(tool("rerun", trimmed), status_diverged, {"misaligned read"}));

  const fs::path folder = sandbox.root / "extracted";
  ASSERT_TRUE(succeeded(trim({"--drop-data", "--keep", "all"})));
  ASSERT_TRUE(succeeded(tool("show", trimmed, {"--extract", folder})));
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(folder)) {
    EXPECT_NE(file.path().extension(), ".npy");
  }
  EXPECT_EQ(lines_with(listing(), "(kernel=").size(), lines_with(sandbox.show().out, "(kernel=").size());
}

TEST_F(Trim, SaysWhatToAskForAndLosesNothing) {
  record_simulated({thumbnails.front(), "fixed"});
  const std::string whole = read_file(sandbox.trace);
  write_file(trimmed, "precious");
  EXPECT_TRUE(ended(trim(), status_unable, {"no call failed", "--keep"}));
  EXPECT_TRUE(ended(trim({"--keep", "halv"}), status_unable, {"'halv'", "halve"}));
  EXPECT_TRUE(ended(trim({"--keep", "halve@4"}), status_unable, {"launched 3 times"}));
  EXPECT_TRUE(ended(tool("trim", sandbox.trace, {"-o", trimmed, "--keep", "halve"}), status_unable, {"--force"}));
  EXPECT_TRUE(ended(tool("trim", sandbox.trace, {"-o", sandbox.trace, "--force", "--keep", "halve"}), status_unable,
                    {"another file"}));
  EXPECT_EQ(read_file(trimmed), "precious");
  EXPECT_EQ(read_file(sandbox.trace), whole);
}

TEST_F(Trim, CopiesForkedProcessesWhole) {
  record_simulated(scenario("fork-after-opencl"));
  ASSERT_TRUE(succeeded(trim({"--keep", "all"})));
  EXPECT_EQ(lines_with(listing(), " = "), lines_with(sandbox.show().out, " = "));
}

class TrimOnMock : public Trim {
 protected:
  TrimOnMock() : Trim(Driver::mock) {}
};

TEST_F(TrimOnMock, KeepsACallThatCrashed) {
  sandbox.environment["MOCK_FAULT"] = "clEnqueueNDRangeKernel@1=segfault";
  ASSERT_TRUE(ended(sandbox.record(scenario("il-program")), 128 + SIGSEGV));
  ASSERT_TRUE(succeeded(trim()));
  EXPECT_TRUE(printed(tool("show", trimmed), {"did not return", "signal 11"}));
}

// A missing dependency or a lost order would give other results, or a finding.
class TrimmedScenario : public Trim, public testing::WithParamInterface<std::string> {};

TEST_P(TrimmedScenario, RerunsCleanForTheLastLaunchOfEachKernel) {
  const std::size_t space = GetParam().find(' ');
  record_simulated(
      scenario(GetParam().substr(0, space), space == std::string::npos ? "" : GetParam().substr(space + 1)));
  const std::string summary = sandbox.show({"--summary"}).out;
  const std::regex launched(R"((\w+): launched ([1-9]\d*) time)");
  const std::vector<std::smatch> kernels(std::sregex_iterator(summary.begin(), summary.end(), launched), {});
  ASSERT_FALSE(kernels.empty()) << summary;
  for (const std::smatch& kernel : kernels) {
    ASSERT_TRUE(succeeded(trim({"--keep", kernel.str(1) + "@" + kernel.str(2)})));
    EXPECT_TRUE(succeeded(tool("rerun", trimmed))) << listing();
  }
}

INSTANTIATE_TEST_SUITE_P(, TrimmedScenario,
                         testing::Values("binary", "compile-and-link", "staging-buffer", "fork-after-opencl",
                                         "host-pointer", "in-place-behind-a-gate", "kernel-objects", "maps",
                                         "markers-and-barriers", "out-of-order-queue", "sub-buffers", "svm-linked-list",
                                         "two-queues", "random 1", "random 2", "random 3", "random 4"),
                         [](const auto& given) { return std::regex_replace(given.param, std::regex("\\W"), "_"); });

}  // namespace
}  // namespace e2e
