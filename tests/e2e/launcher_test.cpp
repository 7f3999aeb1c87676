// The command line, the files that it names, and finding the real drivers.

#include "harness/assertions.hpp"

namespace e2e {
namespace {

namespace fs = std::filesystem;

struct Launcher : testing::Test {
  void expect_records_and_replays() const {
    const Outcome recorded = sandbox.record(program, {"--force"});
    ASSERT_TRUE(ended(recorded, 0, {"Alpha GPU"}));
    EXPECT_TRUE(replayed(sandbox.replay(program), recorded.out));
  }

  // Copies the launcher and the ICDs into `directory`, and uses that launcher from now on.
  void install_in(const fs::path& directory) {
    for (const char* file : {paths::launcher, paths::recorder, paths::replayer}) {
      fs::copy(file, directory);
    }
    sandbox.launcher = directory / "clmimic";
  }

  Sandbox sandbox{Driver::mock};
  Arguments program = scenario("transfers");
};

TEST_F(Launcher, RefusesToOverwriteAFileWithoutForce) {
  write_file(sandbox.trace, "precious");
  const Outcome refused = sandbox.record(program);
  EXPECT_TRUE(ended(refused, status_unable, {"run.trace", "--force"}));
  EXPECT_EQ(refused.out, "");
  EXPECT_EQ(read_file(sandbox.trace), "precious");
}

TEST_F(Launcher, ReplacesAWholeTraceWithForce) {
  ASSERT_TRUE(succeeded(sandbox.record(scenario("every-device"))));
  expect_records_and_replays();
}

TEST_F(Launcher, KeepsTheOldFileWhenAForcedRecordingNeverLoadsTheDriver) {
  write_file(sandbox.trace, "precious");
  EXPECT_TRUE(ended(sandbox.record({"true"}, {"--force"}), status_unable));
  EXPECT_EQ(read_file(sandbox.trace), "precious");
}

TEST_F(Launcher, FailsAndLeavesNoTraceWhenTheProgramNeverLoadsTheRecorder) {
  EXPECT_TRUE(ended(sandbox.record({"true"}), status_unable, {"never loaded"}));
  EXPECT_FALSE(fs::exists(sandbox.trace));
}

TEST_F(Launcher, FailsWhenTheProgramGoesAroundTheRecorder) {
  const std::string own_drivers = "OCL_ICD_VENDORS=" + sandbox.environment["OCL_ICD_VENDORS"];
  const Outcome recorded = sandbox.record({"env", "-i", own_drivers, paths::scenario, "transfers"});
  EXPECT_TRUE(ended(recorded, status_unable, {"never loaded"}));
  EXPECT_TRUE(contains(recorded.out, "round 3"));
}

TEST_F(Launcher, FailsWhenTheProgramNeverLoadsTheReplayer) {
  ASSERT_TRUE(succeeded(sandbox.record(program)));
  EXPECT_TRUE(ended(sandbox.replay({"true"}), status_unable, {"never loaded"}));
  EXPECT_TRUE(ended(sandbox.replay({"true"}, {"--partial"}), status_unable, {"never loaded"}));
}

TEST_F(Launcher, NamesAProgramThatCannotBeStarted) {
  EXPECT_TRUE(ended(sandbox.record({"./no-such-program"}), status_unable, {"no-such-program"}));
  EXPECT_FALSE(fs::exists(sandbox.trace));
}

TEST_F(Launcher, NamesAFileThatCannotBeOpened) {
  sandbox.trace = sandbox.root / "missing/run.trace";
  EXPECT_TRUE(ended(sandbox.record(program), status_unable, {"missing"}));
  EXPECT_TRUE(ended(sandbox.replay(program), status_unable, {"missing/run.trace"}));
  EXPECT_TRUE(ended(sandbox.show(), status_unable, {"missing/run.trace"}));

  sandbox.trace = sandbox.add_directory("folder");
  EXPECT_TRUE(ended(sandbox.record(program, {"--force"}), status_unable, {"folder"}));
  EXPECT_TRUE(ended(sandbox.show(), status_unable, {"folder"}));
}

TEST_F(Launcher, PassesArgumentsAndStreamsThroughUntouched) {
  const char* script = R"("$0" transfers >/dev/null; printf '[%s]' "$@"; echo complaint >&2)";
  const Outcome recorded = sandbox.record({"sh", "-c", script, paths::scenario, "--force", "", "a b", "--", "-o"});
  EXPECT_TRUE(ended(recorded, 0, {"complaint"}));
  EXPECT_EQ(recorded.out, "[--force][][a b][--][-o]");
}

TEST_F(Launcher, LeavesNothingBehindButTheTrace) {
  sandbox.trace = sandbox.add_directory("traces") / "run.trace";
  ASSERT_TRUE(succeeded(sandbox.record(program, {"--cold"})));
  ASSERT_TRUE(succeeded(sandbox.replay(program)));
  EXPECT_TRUE(fs::is_empty(sandbox.root / "tmp"));
  fs::remove(sandbox.trace);
  EXPECT_TRUE(fs::is_empty(sandbox.root / "traces"));
}

TEST_F(Launcher, WorksInPathsWithSpacesAndAccents) {
  const fs::path directory = sandbox.add_directory("Zoë's café 日本");
  install_in(directory);
  fs::copy(paths::mock_driver, directory / "le pilote.so");
  write_file(directory / "vendors/pilote é.icd", (directory / "le pilote.so").string() + "\n");
  sandbox.environment["OCL_ICD_VENDORS"] = directory / "vendors";
  sandbox.environment["TMPDIR"] = directory;
  sandbox.trace = directory / "première trace";
  expect_records_and_replays();
  EXPECT_TRUE(succeeded(sandbox.show()));
}

TEST_F(Launcher, FindsItsLibrariesThroughASymbolicLink) {
  sandbox.launcher = sandbox.root / "link";
  fs::create_symlink(paths::launcher, sandbox.launcher);
  expect_records_and_replays();
}

TEST_F(Launcher, NamesTheRecorderWhenItWasNotCopiedAlong) {
  install_in(sandbox.add_directory("box"));
  fs::remove(sandbox.root / "box/libclmimic-record.so");
  EXPECT_TRUE(ended(sandbox.record(program), status_unable, {"libclmimic-record.so"}));
}

TEST_F(Launcher, FindsDriversWhereverTheLoadersWould) {
  for (const fs::path& place :
       {sandbox.root / "vendors", sandbox.root / "vendors/driver.icd", fs::path(paths::mock_driver)}) {
    SCOPED_TRACE(place);
    sandbox.environment["OCL_ICD_VENDORS"] = place;
    expect_records_and_replays();
  }
  sandbox.environment["OCL_ICD_VENDORS"] = sandbox.add_directory("no-vendors/");
  sandbox.environment["OCL_ICD_FILENAMES"] = std::string("libmissing.so:") + paths::mock_driver;
  expect_records_and_replays();
}

TEST_F(Launcher, ListsADriverOnceThoughItIsRegisteredTwice) {
  sandbox.environment["OCL_ICD_FILENAMES"] = paths::mock_driver;
  const Outcome recorded = sandbox.record(scenario("every-device"));
  EXPECT_TRUE(succeeded(recorded));
  EXPECT_EQ(lines_with(recorded.out, "platform:").size(), 2U);
}

TEST_F(Launcher, ReadsIcdFilesThatWereWrittenOnWindows) {
  sandbox.add_file("vendors/driver.icd", std::string("\xEF\xBB\xBF") + paths::mock_driver + "\r\n");
  expect_records_and_replays();
}

TEST_F(Launcher, SkipsBrokenIcdFilesAndItsOwnRecorder) {
  sandbox.add_file("vendors/a-empty.icd", "");
  sandbox.add_file("vendors/b-missing.icd", "libmissing.so\n");
  sandbox.add_file("vendors/c-no-driver.icd", "libm.so.6\n");
  sandbox.add_file("vendors/clmimic.icd", paths::recorder);
  expect_records_and_replays();
}

TEST_F(Launcher, SaysWhichDeviceItRecorded) {
  const Outcome recorded = sandbox.record(program);
  EXPECT_TRUE(ended(recorded, 0, {"Alpha GPU"}));
  EXPECT_FALSE(contains(recorded.err, "Beta CPU"));
  EXPECT_TRUE(
      ended(sandbox.record(scenario("every-device"), {"--force"}), 0, {"Alpha GPU", "Alpha Accelerator", "Beta CPU"}));
}

TEST_F(Launcher, OffersOnlyThePlatformPickedByIndexOrName) {
  for (const char* choice : {"1", "Beta"}) {
    const Outcome recorded = sandbox.record(scenario("every-device"), {"--force", "--platform", choice});
    EXPECT_TRUE(ended(recorded, 0, {"Beta CPU"}));
    EXPECT_EQ(lines_with(recorded.out, "platform:"), Phrases{"platform: Mock Beta"});
    EXPECT_TRUE(replayed(sandbox.replay(scenario("every-device")), recorded.out));
  }
}

TEST_F(Launcher, ListsThePlatformsWhenThePickedOneIsNotAmongThem) {
  for (const char* choice : {"2", "Gamma"}) {
    EXPECT_TRUE(
        ended(sandbox.record(program, {"--force", "--platform", choice}), status_unable, {"Mock Alpha", "Mock Beta"}));
    EXPECT_FALSE(fs::exists(sandbox.trace));
  }
}

TEST_F(Launcher, KeepsTheOldFileWhenThePickedPlatformIsNotThere) {
  write_file(sandbox.trace, "precious");
  EXPECT_TRUE(ended(sandbox.record(program, {"--force", "--platform", "Gamma"}), status_unable, {"Gamma"}));
  EXPECT_EQ(read_file(sandbox.trace), "precious");
}

TEST_F(Launcher, ExplainsItself) {
  EXPECT_TRUE(printed(sandbox.run({paths::launcher, "--help"}), {"record", "replay", "show"}));
  EXPECT_TRUE(printed(sandbox.run({paths::launcher, "record", "--help"}), {"--force", "--cold", "--platform"}));
  EXPECT_TRUE(printed(sandbox.run({paths::launcher, "replay", "--help"}),
                      {"--partial", "--ignore-arg", "--ignore-bytes", "--wait-limit"}));
}

struct Usage : Named {
  Arguments arguments;
};

struct BadUsage : Launcher, testing::WithParamInterface<Usage> {};

TEST_P(BadUsage, IsRefusedBeforeTheProgramRuns) {
  ASSERT_TRUE(succeeded(sandbox.record(program)));
  Arguments arguments = GetParam().arguments;
  arguments.insert(arguments.begin(), paths::launcher);
  if (arguments.back() == "--") {
    arguments.insert(arguments.end(), program.begin(), program.end());
  }
  const Outcome refused = sandbox.run(arguments);
  EXPECT_TRUE(ended(refused, status_unable));
  EXPECT_NE(refused.err, "");
  EXPECT_EQ(refused.out, "");
}

// The program follows a final "--".
const std::vector<Usage> usages = {
    {{"NoCommand"}, {}},
    {{"UnknownCommand"}, {"rewind"}},
    {{"UnknownOption"}, {"record", "-o", "new.trace", "--frobnicate", "--"}},
    {{"RecordWithNoOutput"}, {"record", "--"}},
    {{"RecordWithNoProgram"}, {"record", "-o", "new.trace"}},
    {{"ReplayWithNoProgram"}, {"replay", "run.trace"}},
    {{"ShowWithNoTrace"}, {"show"}},
    {{"ExemptionWithNoArgument"}, {"replay", "run.trace", "--ignore-arg", "noise", "--"}},
    {{"RangeWithNoLength"}, {"replay", "run.trace", "--ignore-bytes", "noise:1:4", "--"}},
    {{"RangeThatIsNoNumber"}, {"replay", "run.trace", "--ignore-bytes", "noise:1:four:4", "--"}},
    {{"NegativeRange"}, {"replay", "run.trace", "--ignore-bytes", "noise:1:-4:4", "--"}},
    {{"WaitLimitThatIsNoNumber"}, {"replay", "run.trace", "--wait-limit", "soon", "--"}},
    {{"NegativeWaitLimit"}, {"replay", "run.trace", "--wait-limit", "-1", "--"}},
};
INSTANTIATE_TEST_SUITE_P(Usage, BadUsage, testing::ValuesIn(usages), row_name);

TEST_F(Launcher, AndItsIcdsNeedOnlyTheCLibrary) {
  for (const char* file : {paths::launcher, paths::recorder, paths::replayer}) {
    EXPECT_TRUE(needs_only_the_c_library(sandbox, file));
  }
}

TEST_F(Launcher, IcdsExportOnlyWhatALoaderLooksUp) {
  for (const char* file : {paths::recorder, paths::replayer}) {
    EXPECT_TRUE(exports_only_entry_points(sandbox, file));
  }
}

}  // namespace
}  // namespace e2e
