#include <set>

#include "tests/sim/calls/launcher.hpp"

namespace e2e {
namespace {

std::string place(const std::string& mark) {
  return "fallible.c:" + std::to_string(marked_line(FALLIBLE_SOURCE, mark));
}

std::vector<std::string> cases_judged(const Outcome& outcome, const std::string& verdict) {
  std::vector lines = lines_of(outcome.out);
  std::erase_if(lines, [&](const std::string& line) { return !line.starts_with(verdict + " "); });
  return lines;
}

// Some cases got the verdict, all of them at the marked line, and the rest were handled.
testing::AssertionResult judged(const Outcome& outcome, const std::string& verdict, const std::string& mark) {
  for (const std::string other : {"leaked", "ignored", "crashed", "hung", "unreached"}) {
    const std::vector cases = cases_judged(outcome, other);
    if (cases.empty() == (other == verdict) ||
        !std::ranges::all_of(cases, [&](const std::string& line) { return contains(line, place(mark)); })) {
      return failure(outcome, "only '" + verdict + "', at " + place(mark));
    }
  }
  return ended(outcome, verdict == "leaked" ? 0 : status_finding);
}

class Sweep : public LauncherTest {
 protected:
  [[nodiscard]] Outcome sweep(const std::string& variation, const Arguments& options = {}) const {
    return sandbox.run(launcher_arguments({sandbox.launcher, "sweep"}, options, {FALLIBLE, variation}));
  }
  [[nodiscard]] Outcome repeat_first(const Outcome& outcome) const {
    const std::string line = lines_with(outcome.out, "repeat: ").at(0);
    return sandbox.run({"bash", "-c", line.substr(line.find(": ") + 2)});
  }
  [[nodiscard]] std::multiset<std::string> names_in(const std::string& junit) const {
    std::multiset<std::string> names;
    for (const std::string& line : lines_with(read_file(sandbox.root / junit), "<testcase ")) {
      const std::size_t start = line.find(" name=\"") + 7;
      names.insert(line.substr(start, line.find('"', start) - start));
    }
    return names;
  }
  // `run` writes the file that it is given.
  void expect_shards_to_make_the_whole(const std::function<Outcome(Arguments)>& run, std::size_t least) const {
    run({"--junit", "whole.xml"});
    std::multiset<std::string> together;
    for (const char* shard : {"1/3", "2/3", "3/3"}) {
      run({"--junit", "part é.xml", "--shard", shard});
      EXPECT_LT(names_in("part é.xml").size(), names_in("whole.xml").size());
      together.merge(names_in("part é.xml"));
    }
    EXPECT_EQ(together, names_in("whole.xml"));
    EXPECT_GE(std::set(together.begin(), together.end()).size(), least);
  }
};

TEST_F(Sweep, ACarefulProgramHandlesEveryErrorThatItsCallsMayGive) {
  const Outcome outcome = sweep("careful");
  EXPECT_TRUE(printed(outcome, {"clGetPlatformIDs@1=CL_PLATFORM_NOT_FOUND_KHR", "clGetDeviceIDs@1=CL_DEVICE_NOT_FOUND",
                                "clCreateBuffer@1=CL_MEM_OBJECT_ALLOCATION_FAILURE", place("buffer"),
                                "22 cases: 22 handled, 0 leaked, 0 ignored, 0 crashed, 0 hung\n"}));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Sweep, OtherOutputWithStatusZeroIsIgnoredAndTheCommandRepeatsIt) {
  const Outcome outcome = sweep("ignores-read");
  EXPECT_TRUE(judged(outcome, "ignored", "read"));
  EXPECT_TRUE(contains(outcome.out, "\"value 0\", and not \"value 42\"")) << outcome.out;
  EXPECT_TRUE(printed(repeat_first(outcome), {"value 0"}));
}

TEST_F(Sweep, UsingWhatAFailedCallShouldHaveMadeIsIgnoredWhateverTheStatus) {
  const Outcome outcome = sweep("uses-null");
  EXPECT_TRUE(judged(outcome, "ignored", "buffer"));
  EXPECT_TRUE(ended(repeat_first(outcome), status_finding, {"clCreateBuffer", place("read")}));
}

TEST_F(Sweep, FindsACrash) { EXPECT_TRUE(judged(sweep("crashes"), "crashed", "read")); }

TEST_F(Sweep, FindsACrashThatAScriptHides) {
  const Arguments script{"sh", "-c", FALLIBLE " crashes >/dev/null; echo done"};
  EXPECT_TRUE(judged(sandbox.run(launcher_arguments({sandbox.launcher, "sweep"}, {}, script)), "crashed", "read"));
}

TEST_F(Sweep, OneThreadsLinesCountInTheirOrderAndWithTheirSpaces) {
  EXPECT_TRUE(judged(sweep("reorders"), "ignored", "read"));
  EXPECT_TRUE(judged(sweep("indents"), "ignored", "read"));
}

TEST_F(Sweep, TheTimeOfDayIsNoDifference) { EXPECT_TRUE(printed(sweep("prints-clock"), {": 22 handled"})); }

TEST_F(Sweep, ProcessesThatShareASiteDoNotMakeItALoop) {
  const Arguments script{"sh", "-c", FALLIBLE " && " FALLIBLE};
  EXPECT_TRUE(
      printed(sandbox.run(launcher_arguments({sandbox.launcher, "sweep"}, {}, script)), {"22 cases: 22 handled"}));
}

TEST_F(Sweep, APlainRunPassesOverTheVariablesForShards) {
  sandbox.environment["CLMIMIC_SHARD"] = "1/2";
  sandbox.environment["CLMIMIC_JUNIT"] = "sweep.xml";
  EXPECT_TRUE(printed(simulate({FALLIBLE}), {"value 42"}));
  EXPECT_TRUE(ended(simulate({FALLIBLE}, {"--shard", "2/2"}), status_unable, {"only with --seed"}));
}

TEST_F(Sweep, FindsAHang) {
  EXPECT_TRUE(judged(sweep("hangs", {"--call", "clEnqueue*", "--time-limit", "4", "-j", "3"}), "hung", "read"));
}

TEST_F(Sweep, ALeakIsNamedButDoesNotFailIt) {
  const Outcome outcome = sweep("leaks");
  EXPECT_TRUE(judged(outcome, "leaked", "read"));
  EXPECT_TRUE(ended(repeat_first(outcome), status_finding, {place("buffer")}));
}

TEST_F(Sweep, ALoopOfAMillionCallsIsAFewCases) {
  EXPECT_TRUE(
      printed(sweep("loops", {"--call", "clGetDeviceInfo"}), {"clGetDeviceInfo@1000000=", "3 cases: 3 handled"}));
}

TEST_F(Sweep, WhatVariesFromRunToRunIsNoDifference) { EXPECT_TRUE(printed(sweep("prints-time"), {": 22 handled"})); }

TEST_F(Sweep, AProgramThatRefusesToRunBesideItselfGetsEveryCase) {
  EXPECT_TRUE(printed(sweep("locks", {"-j", "8"}), {"22 cases: 22 handled"}));
}

TEST_F(Sweep, ThreadsCallsAreKnownByTheirSite) {
  EXPECT_TRUE(printed(sweep("threads", {"--call", "clCreateBuffer"}), {"clCreateBuffer:%", "6 cases: 6 handled"}));
}

TEST_F(Sweep, TriesMoreResultsWhereTheyApply) {
  EXPECT_TRUE(printed(sweep("careful", {"--also", "later", "--also", "device-lost"}),
                      {"clEnqueueReadBuffer@1=later", "clCreateBuffer@1=device-lost", "0 ignored"}));
}

TEST_F(Sweep, AProgramThatFailsByItselfIsRefused) {
  EXPECT_TRUE(ended(sweep("fails"), status_unable, {"passes when nothing fails", "status 1", "value 42"}));
}

TEST_F(Sweep, JunitHasAFailureForEachCaseThatFailsIt) {
  EXPECT_TRUE(ended(sweep("crashes", {"--junit", "sweep.xml"}), status_finding));
  EXPECT_EQ(lines_with(read_file(sandbox.root / "sweep.xml"), "<failure ").size(), 3U);
  EXPECT_EQ(names_in("sweep.xml").size(), 22U);
}

TEST_F(Sweep, ShardsOfASweepMakeTheWhole) {
  expect_shards_to_make_the_whole([&](const Arguments& options) { return sweep("threads", options); }, 30);
}

TEST_F(Sweep, ShardsOfAMatrixMakeTheWhole) {
  expect_shards_to_make_the_whole([&](const Arguments& options) { return matrix({FALLIBLE}, options); }, 8);
}

TEST_F(Sweep, ShardsOfSeedsMakeTheWhole) {
  const auto run = [&](Arguments options) {
    options.insert(options.end(), {"--seed", "5..14"});
    return simulate({FALLIBLE}, options);
  };
  expect_shards_to_make_the_whole(run, 10);
}

TEST_F(Sweep, AWrongShardIsRefused) {
  for (const char* shard : {"0/2", "3/2", "1", "1/0", "a/b"}) {
    EXPECT_TRUE(ended(sweep("careful", {"--shard", shard}), status_unable, {"K from 1 to N"}));
  }
}

}  // namespace
}  // namespace e2e
