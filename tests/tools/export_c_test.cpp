// clmimic export --to c: reproducers are built as a vendor would build them, and run.

#include "tests/e2e/harness/assertions.hpp"

namespace e2e {
namespace {

namespace fs = std::filesystem;

struct Reproducer : Sandbox {
  explicit Reproducer(Driver driver = Driver::pocl) : Sandbox(driver) {}

  void take_from_corpus(const std::string& name) { trace = fs::path(paths::corpus) / (name + ".trace"); }

  testing::AssertionResult builds(const Arguments& options = {}) const {
    Arguments arguments = {launcher, "export", trace, "--to", "c", "-o", folder, "--force"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    if (auto exported = succeeded(run(arguments)); !exported) {
      return exported;
    }
    return replayed(Process({{C_COMPILER, "main.c", "-lOpenCL", "-Wall", "-Wextra", "-trigraphs"}, {}, folder}).wait(),
                    "");
  }

  // From another directory than its own.
  [[nodiscard]] Outcome on_driver() const { return run({program}); }
  [[nodiscard]] std::string main_text() const { return read_file(folder / "main.c"); }

  void edit_source(const std::string& from, const std::string& to) const {
    std::string source = read_file(folder / "program1.cl");
    write_file(folder / "program1.cl", source.replace(source.rfind(from), from.size(), to));
  }

  const fs::path folder = root / "pour le vendeur é";
  const fs::path program = folder / "a.out";
};

testing::AssertionResult differed(const Outcome& outcome, const Phrases& phrases) {
  return outcome.status == 1 ? printed({0, outcome.out, outcome.err}, phrases) : failure(outcome, "status 1");
}

void expect_as_recorded(const Reproducer& reproducer, const char* profile, const char* checks = "default") {
  const Outcome outcome = reproducer.on_driver();
  EXPECT_TRUE(printed(outcome, {"All as recorded"}));
  EXPECT_FALSE(contains(outcome.out, "Results compared: 0."));
  EXPECT_TRUE(printed(
      reproducer.run({reproducer.launcher, "run", "--as", profile, "--check", checks, "--", reproducer.program}),
      {"All as recorded"}));
}

using ReproducerOfCorpus = testing::TestWithParam<std::string>;

TEST_P(ReproducerOfCorpus, GivesTheResultsOfTheRealCard) {
  Reproducer reproducer;
  reproducer.take_from_corpus(GetParam());
  ASSERT_TRUE(reproducer.builds());
  expect_as_recorded(reproducer, "nvidia-h100");
}

INSTANTIATE_TEST_SUITE_P(, ReproducerOfCorpus, testing::Values("saxpy", "blur", "histogram", "pipeline"),
                         identifier_name);

using ReproducerOfScenario = testing::TestWithParam<std::string>;

TEST_P(ReproducerOfScenario, GivesTheRecordedResults) {
  const Reproducer reproducer;
  ASSERT_TRUE(succeeded(reproducer.record(scenario(GetParam()))));
  ASSERT_TRUE(reproducer.builds());
  expect_as_recorded(reproducer, "pocl");
}

INSTANTIATE_TEST_SUITE_P(, ReproducerOfScenario,
                         testing::Values("rectangles", "host-pointer", "image-map", "svm-linked-list", "user-event",
                                         "compile-and-link", "headers-on-disk", "threads-sharing-a-queue",
                                         "fork-after-opencl"),
                         identifier_name);

TEST(ExportedProgram, KeepsTextAsTextAndValuesTyped) {
  const Reproducer reproducer;
  ASSERT_TRUE(succeeded(reproducer.record({AWKWARD_CLIENT})));
  ASSERT_TRUE(reproducer.builds());
  expect_as_recorded(reproducer, "pocl", "none");
  for (const char* part : {R"("\"); abort(); /* ?\?/\n%n\\ */ \033[2J\377\0011, // \\")", "&(cl_int3){{-1, 0, 2}}",
                           "&(cl_float){0.1f}));  // scale", "first = {.tag = 3, .weight = 0.5}"}) {
    EXPECT_TRUE(contains(reproducer.main_text(), part)) << part;
  }

  reproducer.edit_source("scale * i", "scale * i + (i == 5)");
  EXPECT_TRUE(differed(reproducer.on_driver(), {"as Item: element 5.weight is 2 here and 1 in the recording"}));
}

TEST(ExportedProgram, AllowsForRoundingUnlessToldNotTo) {
  const Reproducer reproducer;
  ASSERT_TRUE(succeeded(reproducer.record({AWKWARD_CLIENT})));
  ASSERT_TRUE(reproducer.builds());
  reproducer.edit_source("scale * i", "scale * i + 1e-5f");
  EXPECT_TRUE(succeeded(reproducer.on_driver()));

  ASSERT_TRUE(reproducer.builds({"--tolerance", "0"}));
  EXPECT_TRUE(succeeded(reproducer.on_driver()));
  reproducer.edit_source("scale * i", "scale * i + 1e-5f");
  EXPECT_TRUE(differed(reproducer.on_driver(), {"element 0.weight", "Numbers that differ: 16"}));
}

TEST(ExportedProgram, SaysWhetherAFailureReproduces) {
  Reproducer reproducer(Driver::mock);
  reproducer.environment["MOCK_FAULT"] = "clEnqueueReadBuffer@2=-9999";
  reproducer.record(scenario("transfers"));
  ASSERT_TRUE(reproducer.builds());
  EXPECT_TRUE(contains(reproducer.main_text(), "clEnqueueReadBuffer, gave -9999"));
  EXPECT_TRUE(printed(reproducer.on_driver(), {"gave -9999, as in the recording", "failure REPRODUCES:"}));

  reproducer.environment["MOCK_FAULT"] = "clEnqueueReadBuffer@1=-5";
  EXPECT_TRUE(differed(reproducer.on_driver(), {"failed with CL_OUT_OF_RESOURCES; in the recording it succeeded"}));
  reproducer.environment.erase("MOCK_FAULT");
  EXPECT_TRUE(
      differed(reproducer.on_driver(), {"gave CL_SUCCESS; in the recording it gave -9999", "DOES NOT REPRODUCE"}));
}

TEST(ExportedProgram, AnnouncesTheCallThatCrashed) {
  Reproducer reproducer(Driver::mock);
  reproducer.environment["MOCK_FAULT"] = "clEnqueueReadBuffer@2=abort";
  const int status = reproducer.record(scenario("transfers")).status;
  ASSERT_TRUE(reproducer.builds());
  const Outcome again = reproducer.on_driver();
  EXPECT_EQ(again.status, status);
  EXPECT_TRUE(again.out.ends_with("If this program crashes or hangs now, that REPRODUCES.\n")) << again.out;

  reproducer.environment.erase("MOCK_FAULT");
  EXPECT_TRUE(differed(reproducer.on_driver(), {"DOES NOT REPRODUCE"}));
}

TEST(ExportedProgram, FoldsRepeatedCallsIntoLoops) {
  const Reproducer reproducer;
  ASSERT_TRUE(succeeded(reproducer.record(scenario("many-commands"))));
  ASSERT_TRUE(reproducer.builds());
  EXPECT_LT(lines_of(reproducer.main_text()).size(), 200U);
  EXPECT_TRUE(printed(reproducer.on_driver(), {"All as recorded"}));
}

TEST(ExportedProgram, ListsTheDevicesIfTheChosenOneIsAbsent) {
  Reproducer reproducer;
  reproducer.take_from_corpus("saxpy");
  ASSERT_TRUE(reproducer.builds());
  EXPECT_TRUE(contains(reproducer.main_text(), "NVIDIA H100 80GB HBM3 (NVIDIA CUDA, driver 580.178.04)"));
  EXPECT_TRUE(printed(reproducer.run({reproducer.program, "Portable"}), {"Device 0", "not the recorded one"}));
  EXPECT_TRUE(ended(reproducer.run({reproducer.program, "1"}), 2, {"no such device", "0: "}));
  fs::resize_file(reproducer.folder / "data.bin", 100);
  EXPECT_TRUE(ended(reproducer.on_driver(), 2, {"data.bin"}));
}

}  // namespace
}  // namespace e2e
