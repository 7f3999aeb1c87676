// What becomes of a whole process that uses the testing library, the installed package, or pytest.

#include <gmock/gmock.h>

#include "tests/e2e/harness/assertions.hpp"

namespace {

using namespace e2e;
using testing::ElementsAre;
using testing::HasSubstr;
namespace fs = std::filesystem;

const fs::path examples = SOURCE_DIRECTORY "/examples";

// This program again, with the tests of library_test.cpp or specimens.cpp that are named.
Arguments tests(const std::string& filter, Arguments launcher = {}) {
  launcher.insert(launcher.end(), {fs::read_symlink("/proc/self/exe"), "--gtest_filter=" + filter,
                                   "--gtest_also_run_disabled_tests", "--gtest_print_time=0"});
  return launcher;
}

Arguments specimens(const std::string& suite, const Arguments& launcher = {}) {
  return tests("DISABLED_Specimen" + suite + ".*", launcher);
}

// In the order of running.
std::vector<std::string> failed_tests(const Outcome& outcome) {
  std::vector<std::string> names;
  for (const std::string& line :
       lines_with(outcome.out.substr(outcome.out.rfind("[  PASSED  ]")), "[  FAILED  ] DIS")) {
    names.push_back(line.substr(line.find('.') + 1));
  }
  return names;
}

TEST(TestProcess, AFindingFailsTheTestThatCausedItAndNoOther) {
  const Sandbox sandbox;
  for (const Arguments& launcher : {Arguments(), Arguments{sandbox.launcher, "run", "--"}}) {
    const Outcome outcome = sandbox.run(specimens("Findings", launcher));
    EXPECT_TRUE(ended(outcome, 1));
    EXPECT_THAT(failed_tests(outcome), ElementsAre("First", "Repeat", "Lagging"));
    EXPECT_THAT(outcome.out, testing::ContainsRegex("launched at [^\n]*rig.hpp:[0-9]+"));
    EXPECT_EQ(outcome.err, "");
  }
}

TEST(TestProcess, WorkThatASuiteLeftLaggingFailsTheSuite) {
  Sandbox sandbox;
  sandbox.environment["CLMIMIC_AS"] = "nvidia-h100";
  const Outcome outcome = sandbox.run(specimens("Suite"));
  EXPECT_TRUE(ended(outcome, 1));
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("out-of-bounds"), HasSubstr("1 FAILED TEST SUITE"),
                                          testing::Not(HasSubstr("FAILED  ] DISABLED_SpecimenSuite.Innocent"))));
}

TEST(TestProcess, TheLeakCheckBlamesTheUseThatLeaked) {
  const Sandbox sandbox;
  const Outcome outcome = sandbox.run(specimens("Leaks", {sandbox.launcher, "run", "--check", "all", "--"}));
  EXPECT_TRUE(ended(outcome, 1));
  EXPECT_THAT(failed_tests(outcome), ElementsAre("Leaking"));
  EXPECT_THAT(outcome.out, HasSubstr("leak: buffer never released"));
}

TEST(TestProcess, ASeedStartsAfreshForEachTest) {
  const Sandbox sandbox;
  const auto choices = [&](const char* seed) {
    return lines_with(sandbox.run(specimens("Seeds", {sandbox.launcher, "run", "--seed", seed, "--"})).out, "chose");
  };
  const std::vector first = choices("1");
  ASSERT_EQ(first.size(), 2U);
  EXPECT_EQ(first[0], first[1]);
  EXPECT_NE(choices("2"), first);
}

TEST(TestProcess, TheSameCommandsLagWhateverEarlierTestsHaveLeft) {
  const Sandbox sandbox;
  const Outcome outcome = sandbox.run(specimens("Lag", {sandbox.launcher, "run", "--seed=1", "--check=none", "--"}));
  const std::vector lines = lines_with(outcome.out, "these lag");
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_THAT(lines[0], testing::AllOf(HasSubstr("L"), HasSubstr(".")));
  EXPECT_EQ(lines[0], lines[1]);
}

TEST(TestProcess, AFindingThatNoTestTakesFailsTheProcess) {
  const Sandbox sandbox;
  for (const Arguments& launcher : {Arguments(), Arguments{sandbox.launcher, "run", "--"}}) {
    const Outcome outcome = sandbox.run(specimens("Unhandled", launcher));
    EXPECT_TRUE(ended(outcome, status_diverged));
    EXPECT_THAT(lines_with(outcome.err, "clmimic: "), ElementsAre(HasSubstr("out-of-bounds")));
  }
}

TEST(TestProcess, TheLibrarysTestsPassUnderTheLauncher) {
  const Sandbox sandbox;
  EXPECT_TRUE(
      printed(sandbox.run(tests("Library*:Profiles/*", {sandbox.launcher, "run", "--"})), {"[       OK ] Library."}));
}

TEST(TestProcess, TheLibrarysTestsPassWithNoLayer) {
  Sandbox sandbox;
  sandbox.environment["NO_LAYER"] = "1";
  EXPECT_TRUE(printed(sandbox.run(tests("Library.*:Profiles/*")), {"[       OK ] Library."}));
  EXPECT_TRUE(ended(sandbox.run(tests("LibraryWithLayer.Sees*")), 1));
}

TEST(TestProcess, TheLauncherChoosesTheDefaultProfile) {
  Sandbox sandbox;
  EXPECT_TRUE(printed(sandbox.run(specimens("Default", {sandbox.launcher, "run", "--as", "nvidia-h100", "--"})),
                      {"the device is NVIDIA H100", "the scope's device is NVIDIA H100"}));
  sandbox.environment["CLMIMIC_AS"] = "nvidia-h10";
  const Outcome misspelt = sandbox.run(specimens("Default"));
  EXPECT_THAT(failed_tests(misspelt), ElementsAre("Device", "Scoped"));
  EXPECT_THAT(lines_with(misspelt.out, "nvidia-h10'"), testing::SizeIs(2));
}

TEST(TestProcess, LeavesARecordingOrAReplayOfTheWholeProcessAlone) {
  const Sandbox sandbox(Driver::mock);
  EXPECT_TRUE(printed(sandbox.record(tests("*SpecimenDefault.Device")), {"the device is Alpha GPU"}));
  const Outcome outcome = sandbox.replay(specimens("Default"));
  EXPECT_THAT(failed_tests(outcome), ElementsAre("Scoped"));
  EXPECT_THAT(outcome.out, HasSubstr("this process runs under 'clmimic replay'"));
}

TEST(TestProcess, RecordsCassettesAndReplaysThemWithNoDriver) {
  for (const bool has_layer : {true, false}) {
    Sandbox sandbox;
    const Environment loader = has_layer ? Environment() : Environment{{"NO_LAYER", "1"}};
    sandbox.environment.insert(loader.begin(), loader.end());
    sandbox.environment.insert({{"CLMIMIC_RECORD_CASSETTES", "1"}, {"CLMIMIC_PLATFORM", "Portable"}});
    sandbox.add_file("second.trace", "an older recording");
    ASSERT_TRUE(printed(sandbox.run(specimens("Cassettes")), {"recording pthread"}));

    sandbox.environment = loader;
    sandbox.environment["OCL_ICD_VENDORS"] = sandbox.add_directory("no-vendors/");
    EXPECT_TRUE(printed(sandbox.run(specimens("Cassettes")), {"replaying pthread"}));
    EXPECT_TRUE(succeeded(sandbox.run({sandbox.launcher, "rerun", "second.trace"})));

    sandbox.environment["DIVERGE"] = "1";
    const Outcome outcome = sandbox.run(specimens("Cassettes"));
    EXPECT_THAT(failed_tests(outcome), ElementsAre("First"));
    EXPECT_THAT(lines_with(outcome.out, "clmimic: "), ElementsAre(HasSubstr("diverged at clEnqueueNDRangeKernel")));
  }
}

TEST(TestProcess, RecordsOnlyIfAskedToAndThereIsAGpu) {
  Sandbox sandbox(Driver::mock);
  EXPECT_THAT(sandbox.run(specimens("Gpu")).out, HasSubstr("gpu.trace' does not exist"));
  sandbox.environment["CLMIMIC_RECORD_CASSETTES"] = "1";
  EXPECT_TRUE(printed(sandbox.run(specimens("Gpu")), {"recording Alpha GPU"}));
  sandbox.environment["OCL_ICD_VENDORS"] = paths::pocl_icd;
  const Outcome on_cpu = sandbox.run(specimens("Gpu"));
  EXPECT_TRUE(printed(on_cpu, {"replaying Alpha GPU"}));
  EXPECT_THAT(on_cpu.err, HasSubstr("no real GPU"));
}

TEST(TestProcess, TheLibraryNeedsOnlyTheCLibraryAndExportsOnlyItsOwnNames) {
  const Sandbox sandbox;
  constexpr const char* library = BUILD_DIRECTORY "/lib/libclmimic-testing.so";
  EXPECT_TRUE(needs_only_the_c_library(sandbox, library));
  EXPECT_THAT(lines_of(sandbox.run({paths::nm, "--dynamic", "--defined-only", "--format=just-symbols", library}).out),
              testing::AllOf(testing::Contains("clmimic_use_profile"), testing::Each(testing::StartsWith("clmimic_"))));
}

// The installed package

// Installs it, and then moves it.
std::string installed_prefix(const Sandbox& sandbox) {
  EXPECT_TRUE(
      succeeded(sandbox.run({CMAKE_PROGRAM, "--install", BUILD_DIRECTORY, "--prefix", sandbox.root / "first"})));
  fs::rename(sandbox.root / "first", sandbox.root / "déjà vu");
  return "-DCMAKE_PREFIX_PATH=" + (sandbox.root / "déjà vu").native();
}

TEST(InstalledPackage, BuildsAndPassesTheExampleProject) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.run({CMAKE_PROGRAM, "-S", examples / "googletest", "-Bbuild", "-GNinja",
                                     std::string("-DCMAKE_CXX_COMPILER=") + CXX_COMPILER, installed_prefix(sandbox)})));
  ASSERT_TRUE(succeeded(sandbox.run({CMAKE_PROGRAM, "--build", "build"})));
  EXPECT_TRUE(printed(sandbox.run({CTEST_PROGRAM, "--test-dir", "build", "--output-on-failure"}),
                      {"app.nvidia-h100", "app.arm-mali-g610", "app.replay", "Saxpy.ScalesAndAdds/intel_cpu_2013",
                       "SaxpyOnHardware.MatchesTheRecording", "100% tests passed"}));
  EXPECT_TRUE(printed(sandbox.run({"déjà vu/bin/clmimic", "probe", "--list"}), {"buffer"}));
}

TEST(InstalledPackage, AddTestKeepsEachWordAndRefusesMistakes) {
  const Sandbox sandbox;
  const std::string prefix = installed_prefix(sandbox);
  const auto configure = [&](const std::string& call) {
    sandbox.add_file("CMakeLists.txt",
                     "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\nenable_testing()\n"
                     "find_package(clmimic 0.1 REQUIRED)\nclmimic_add_test(" +
                         call + ")\n");
    return sandbox.run({CMAKE_PROGRAM, "-S.", "-Bbuild", "-GNinja", prefix});
  };
  sandbox.add_file("my card.toml", "extends = 'nvidia-h100'\n");
  ASSERT_TRUE(succeeded(configure(
      R"(NAME words PROFILES "my card.toml" PROPERTIES ENVIRONMENT "A=1;B=2"
         COMMAND sh -c [[printf '<%s>' "$@" $A$B; clinfo -l]] sh "a;b" "" [[${x} "\n]])")));
  EXPECT_TRUE(printed(sandbox.run({CTEST_PROGRAM, "--test-dir", "build", "--verbose"}),
                      {"words.my card", R"(<a;b><><${x} "\n><12>)", "NVIDIA H100"}));
  EXPECT_TRUE(ended(configure("NAME a PROFILES pocl"), 1, {"needs a NAME and a COMMAND"}));
  EXPECT_TRUE(ended(configure("NAME a PROFILE pocl COMMAND b"), 1, {"does not know these arguments"}));
  EXPECT_TRUE(ended(configure("NAME a COMMAND b PROFILES"), 1, {"with nothing after it"}));
}

// pytest

Outcome run_pytest(const Arguments& command, const Arguments& options, const Environment& environment = {}) {
  Sandbox sandbox;
  sandbox.environment = environment;
  Arguments program{"/usr/bin/python3", "-B", "-m", "pytest", "-pno:cacheprovider", examples / "pytest"};
  program.insert(program.end(), options.begin(), options.end());
  return sandbox.run(launcher_arguments({sandbox.launcher}, command, program));
}

TEST(Pytest, PassesUnderAMatrixWithWorkers) {
  const Outcome outcome = run_pytest({"matrix", "--as", "nvidia-h100,intel-cpu"}, {"-n1"});
  EXPECT_TRUE(printed(outcome, {"nvidia-h100", "intel-cpu"}));
}

TEST(Pytest, AFindingInAWorkerFailsTheRun) {
  const Outcome outcome = run_pytest({"run"}, {"-n2", "-rP"}, {{"UNGUARDED", "1"}});
  EXPECT_TRUE(ended(outcome, status_diverged, {"there was a finding, but the program had redirected"}));
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("4 passed"), HasSubstr("out-of-bounds write in kernel 'scale'")));
}

TEST(Pytest, PythonCanCallTheCInterface) {
  const Outcome outcome = Sandbox().run({"/usr/bin/python3", "-c", R"(
import ctypes, sys
import pyopencl as cl
clmimic = ctypes.CDLL(sys.argv[1])
for profile in b"nvidia-h100", b"intel-cpu":
    assert clmimic.clmimic_use_profile(profile) == 0
    print(cl.get_platforms()[0].name)
    clmimic.clmimic_end_use()
)",
                                         BUILD_DIRECTORY "/lib/libclmimic-testing.so"});
  EXPECT_TRUE(replayed(outcome, "NVIDIA CUDA\nIntel(R) OpenCL\n"));
}

TEST(Pytest, SaysSoIfTheLibraryWasLoadedTooLate) {
  const Outcome outcome = Sandbox(Driver::mock)
                              .run({"/usr/bin/python3", "-c", R"(
import ctypes, sys
ctypes.CDLL("libOpenCL.so.1").clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))
clmimic = ctypes.CDLL(sys.argv[1])
clmimic.clmimic_error.restype = ctypes.c_char_p
print(clmimic.clmimic_use_profile(b"pocl"), clmimic.clmimic_error())
)",
                                    BUILD_DIRECTORY "/lib/libclmimic-testing.so"});
  EXPECT_TRUE(printed(outcome, {"-1 ", "made an OpenCL call before it loaded libclmimic-testing.so"}));
}

}  // namespace
