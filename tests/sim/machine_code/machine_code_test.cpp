// Machine code must give the results, findings and times that the steps give.

#include <filesystem>

#include "tests/sim/calls/launcher.hpp"

namespace e2e {
namespace {

class MachineCode : public LauncherTest {
 protected:
  [[nodiscard]] Outcome with(const char* kernels, const Arguments& program, Arguments options = {}) const {
    options.insert(options.end(), {"--machine-code", kernels});
    return simulate(program, options);
  }

  void expect_agreement(const char* first_seed, const char* count, const Arguments& options) const {
    const Outcome steps = with("none", {ACCESS_PATTERNS, first_seed, count}, options);
    const Outcome translated = with("all", {ACCESS_PATTERNS, first_seed, count}, options);
    ASSERT_TRUE(ended(steps, status_finding, {"out-of-bounds"}));
    ASSERT_EQ(lines_with(steps.out, " ns ").size(), std::stoul(count));
    EXPECT_EQ(translated.out, steps.out);
    EXPECT_EQ(translated.err, steps.err);
  }

  [[nodiscard]] std::size_t entries_after(const char* kernels, const Arguments& program) const {
    const std::filesystem::path cache = std::filesystem::path(sandbox.trace).parent_path() / kernels;
    EXPECT_TRUE(contains(with(kernels, program, {"--cache-dir", cache}).out, " ns "));
    return std::ranges::count_if(std::filesystem::recursive_directory_iterator(cache),
                                 [](const std::filesystem::directory_entry& entry) { return entry.is_regular_file(); });
  }
};

TEST_F(MachineCode, AgreesWithTheSteps) { expect_agreement("0", "40", {}); }

TEST_F(MachineCode, AgreesWithTheStepsOnAvx2) { expect_agreement("100", "20", {"--vector-limit", "avx2"}); }

TEST_F(MachineCode, AgreesWithTheStepsUnderEveryCheck) { expect_agreement("200", "10", {"--check", "all"}); }

TEST_F(MachineCode, AgreesWithTheStepsOnWideWaves) { expect_agreement("300", "15", {"--as", WIDE_WAVES}); }

TEST_F(MachineCode, KeepsTheOrderWithinAGroup) {
  const Outcome steps = with("none", {ACCESS_PATTERNS, "order"});
  ASSERT_TRUE(succeeded(steps));
  EXPECT_EQ(with("all", {ACCESS_PATTERNS, "order"}).out, steps.out);
}

TEST_F(MachineCode, TakesOverInTheMiddleOfALaunch) {
  const Outcome steps = with("none", {ACCESS_PATTERNS, "hot"});
  ASSERT_TRUE(succeeded(steps));
  const Outcome translated = with("hot", {ACCESS_PATTERNS, "hot"}, {"--cache-size", "0"});
  EXPECT_TRUE(succeeded(translated));
  EXPECT_EQ(translated.out, steps.out);
}

TEST_F(MachineCode, OnlyAHotKernelIsTranslated) {
  if (!contains(read_file("/proc/cpuinfo"), " avx2 ")) {
    GTEST_SKIP() << "machine code needs AVX2";
  }
  const Arguments brief{ACCESS_PATTERNS, "0", "1"};
  EXPECT_EQ(entries_after("hot", brief), entries_after("none", brief));
  EXPECT_GT(entries_after("hot", {ACCESS_PATTERNS, "hot"}), entries_after("none", {ACCESS_PATTERNS, "hot"}));
}

TEST_F(MachineCode, AnUnknownChoiceIsRefused) {
  EXPECT_TRUE(ended(with("some", {ACCESS_PATTERNS, "0", "1"}), status_unable, {"must be hot, all or none"}));
}

}  // namespace
}  // namespace e2e
