// `clmimic probe`, with the simulator and PoCL as the drivers to measure.

#include "tests/e2e/harness/assertions.hpp"

namespace e2e {
namespace {

namespace fs = std::filesystem;

class ProbeCommand : public testing::Test {
 protected:
  Outcome probe(Arguments options) const {
    options.insert(options.begin(), {sandbox.launcher, "probe"});
    return sandbox.run(options);
  }

  Outcome probe_as(const std::string& profile, Arguments options) const {
    sandbox.add_file("driver.toml", profile);
    options.insert(options.begin(), {sandbox.launcher, "run", "--as", "driver.toml", "--", sandbox.launcher, "probe"});
    return sandbox.run(options);
  }

  std::string file(const std::string& name) const { return read_file(sandbox.root / name); }

  Sandbox sandbox;
};

TEST_F(ProbeCommand, HasAtLeast600ProbesAndListsThoseThatFaultOnlyWhenAsked) {
  const std::size_t harmless = lines_of(probe({"--list"}).out).size();
  EXPECT_GE(harmless, 600U);
  EXPECT_GT(lines_of(probe({"--list", "--faults"}).out).size(), harmless);
  EXPECT_EQ(probe({"--list", "--only", "after_fault.*"}).out, "");
}

TEST_F(ProbeCommand, WritesAProfileUnderWhichTheSimulatorReadsAsTheRealDriverDid) {
  const std::string some = "arithmetic.division.int,printf.plain";
  EXPECT_TRUE(ended(probe({"-o", "né w.toml", "--only", some}), 0, {"measuring pthread", "2 of 2 probes"}));
  const Arguments check = {"--only", some, "--compare", "né w.results.json"};
  EXPECT_TRUE(printed(probe_as("extends = 'né w.toml'", check), {"2 of 2 probes agree"}));

  const Outcome under_generic = probe_as("", check);
  EXPECT_TRUE(ended(under_generic, status_diverged));
  EXPECT_TRUE(contains(under_generic.out, "stored i(7) / i(0) = 0x7; now i(7) / i(0) = 0xffffffff"));
}

TEST_F(ProbeCommand, TakesACrashOrAHangForAResult) {
  for (const std::string action : {"crash", "abort", "hang"}) {
    const Arguments options = {
        "-o", action + ".toml", "--only", "buffer.size_zero", "--time-limit", action == "hang" ? "3" : "30"};
    EXPECT_TRUE(succeeded(probe_as("rules.buffer_not_empty.action = '" + action + "'", options)));
    EXPECT_TRUE(contains(file(action + ".results.json"), R"({"clCreateBuffer":")" + action + "\"}"));
    EXPECT_TRUE(contains(file(action + ".toml"),
                         "buffer_not_empty = { action = \"" + action + "\", evidence = \"measured\" }"));
  }
}

TEST_F(ProbeCommand, RefusesWhatItCannotDoBeforeItMeasures) {
  sandbox.add_file("old.toml", "kept");
  sandbox.add_file("bad.json", "[1]");
  const std::pair<Arguments, std::string> cases[] = {
      {{}, "give -o FILE"},
      {{"-o", "old.toml"}, "'old.toml' exists; --force replaces it"},
      {{"-o", "nowhere/new.toml"}, "cannot write 'nowhere/new.toml'"},
      {{"-o", "new.toml", "--only", "nonesuch"}, "no probe's name matches 'nonesuch'"},
      {{"-o", "new.toml", "--platform", "nonesuch"}, "nonesuch"},
      {{"--compare", "bad.json"}, "'bad.json' does not hold the results of probes"},
  };
  for (const auto& [options, message] : cases) {
    EXPECT_TRUE(ended(probe(options), status_unable, {message}));
  }
  EXPECT_EQ(file("old.toml"), "kept");
  EXPECT_FALSE(fs::exists(sandbox.root / "new.toml"));
}

TEST_F(ProbeCommand, NamesADriverThatCannotBeMeasured) {
  EXPECT_TRUE(
      ended(probe_as("extends = 'amd-crash-on-start'", {"-o", "new.toml"}), status_unable, {"ends in 'crash'"}));
}

TEST_F(ProbeCommand, InfersEachMeasuredProfileFromItsStoredResults) {
  for (const std::string name : {"intel-cpu", "nvidia-h100", "pocl"}) {
    const std::string stored = CLMIMIC_MEASURED_DIR "/" + name;
    EXPECT_TRUE(succeeded(probe({"--from", stored + ".results.json", "-o", name + ".toml"})));
    EXPECT_EQ(file(name + ".toml"), read_file(stored + ".toml"));
  }
}

}  // namespace
}  // namespace e2e
