// The way through docs/bug-reports.md, on its recording of a real GPU.

#include "tests/e2e/harness/assertions.hpp"

namespace e2e {
namespace {

TEST(Tutorial, LeadsFromABugReportToAFix) {
  Sandbox sandbox;
  sandbox.trace = std::filesystem::path(paths::corpus) / "thumbnails.trace";
  const std::string example = paths::example_prefix + std::string("thumbnails");
  const auto clmimic = [&](Arguments words) {
    words.insert(words.begin(), sandbox.launcher);
    return sandbox.run(words);
  };

  EXPECT_TRUE(printed(sandbox.show({"--summary"}), {"First failure", "in flight: halve@3"}));
  EXPECT_TRUE(ended(clmimic({"rerun", sandbox.trace}), status_diverged, {"misaligned read", "program-1.cl:10:"}));

  ASSERT_TRUE(
      succeeded(clmimic({"record", "-o", "good.trace", "--as", "intel-cpu", "--check", "none", "--", example})));
  const Outcome compared = clmimic({"diff", "good.trace", sandbox.trace});
  EXPECT_TRUE(ended(compared, status_diverged));
  EXPECT_TRUE(contains(compared.out, "failed with CL_INVALID_COMMAND_QUEUE in B")) << compared.out;

  ASSERT_TRUE(succeeded(clmimic({"trim", sandbox.trace, "-o", "small.trace"})));
  EXPECT_TRUE(ended(clmimic({"rerun", "small.trace"}), status_diverged, {"misaligned read"}));
  ASSERT_TRUE(succeeded(clmimic({"show", "small.trace", "--extract", "files"})));
  std::string source = read_file(sandbox.root / "files/program-1.cl");
  const std::string mistake = "*(global const float4*)first";
  sandbox.add_file("fixed.cl", source.replace(source.find(mistake), mistake.size(), "vload4(0, first)"));
  EXPECT_TRUE(ended(clmimic({"rerun", "small.trace", "--source", "fixed.cl"}), 0, {"no longer happens"}));
  EXPECT_TRUE(succeeded(clmimic({"rerun", sandbox.trace, "--source", "fixed.cl"})));

  const std::string before_the_fault = read_file(std::filesystem::path(paths::corpus) / "thumbnails.stdout");
  EXPECT_TRUE(printed(sandbox.replay({example, "fixed"}, {"--on-miss", "simulate"}),
                      {before_the_fault + "25 x 15: brightness 108.91\n"}));
}

}  // namespace
}  // namespace e2e
