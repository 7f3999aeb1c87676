// The recordings of real hardware in traces/corpus/, and the examples that they were made from.

#include "harness/assertions.hpp"

namespace e2e {
namespace {

Arguments example(const std::string& name) { return {paths::example_prefix + name}; }

// Points the sandbox at the corpus's trace, and returns what the program printed when it was recorded.
std::string use_corpus_trace(Sandbox& sandbox, const std::string& name) {
  const std::filesystem::path corpus = paths::corpus;
  sandbox.trace = corpus / (name + ".trace");
  return read_file(corpus / (name + ".stdout"));
}

using Example = testing::TestWithParam<std::string>;

TEST_P(Example, ReplaysItsH100Recording) {
  Sandbox sandbox;
  const std::string recorded = use_corpus_trace(sandbox, GetParam());
  EXPECT_TRUE(contains(recorded, "H100"));
  EXPECT_TRUE(replayed(sandbox.replay(example(GetParam())), recorded));
  EXPECT_TRUE(printed(sandbox.show(), {"H100", "clEnqueueNDRangeKernel("}));
}

TEST_P(Example, RecordsOnPoclAndReplays) {
  const Sandbox sandbox;
  const Outcome recorded = sandbox.record(example(GetParam()));
  ASSERT_TRUE(succeeded(recorded));
  EXPECT_TRUE(replayed(sandbox.replay(example(GetParam())), recorded.out));
}

INSTANTIATE_TEST_SUITE_P(Corpus, Example, testing::Values("saxpy", "blur", "pipeline", "histogram"), identifier_name);

TEST(Corpus, SaxpyWithAnotherFactorDiverges) {
  Sandbox sandbox;
  use_corpus_trace(sandbox, "saxpy");
  const Outcome replay = sandbox.replay({example("saxpy").front(), "3"});
  EXPECT_TRUE(ended(replay, status_diverged, {"diverged", "clEnqueueNDRangeKernel", "nearest recorded", "argument 2"}));
  EXPECT_FALSE(contains(replay.out, "y ="));
}

// A trace holds no serial numbers, and clinfo's last sections describe the loader, not the driver.
std::string about_the_driver(const std::string& out) {
  return without_lines_with(out.substr(0, out.find("NULL platform behavior")), "UUID");
}

TEST(Corpus, ClinfoDescribesTheH100) {
  Sandbox sandbox;
  const std::string recorded = use_corpus_trace(sandbox, "clinfo");
  const Outcome replay = sandbox.replay({"clinfo"});
  EXPECT_TRUE(printed(replay, {"H100"}));
  EXPECT_EQ(about_the_driver(replay.out), about_the_driver(recorded));
}

TEST(Clinfo, DescribesPoclAlikeBareRecordedAndReplayed) {
  Sandbox sandbox;
  // Otherwise the sizes that PoCL reports may follow the machine's free memory.
  sandbox.environment["POCL_MEMORY_LIMIT"] = "1";
  const Outcome recorded = sandbox.record({"clinfo"});
  ASSERT_TRUE(printed(recorded, {"Portable Computing Language"}));
  EXPECT_EQ(about_the_driver(recorded.out), about_the_driver(sandbox.run({"clinfo"}).out));
  const Outcome replay = sandbox.replay({"clinfo"});
  EXPECT_TRUE(succeeded(replay));
  EXPECT_EQ(about_the_driver(replay.out), about_the_driver(recorded.out));
}

}  // namespace
}  // namespace e2e
