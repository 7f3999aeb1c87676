// That seeds expose each kind of reliance on luck, repeat what they found, and leave correct programs alone.

#include <sched.h>

#include "tests/sim/applications/statuses.hpp"
#include "tests/sim/calls/launcher.hpp"

namespace e2e {
namespace {

constexpr int last_seed = 16;
const std::string all_seeds = "1.." + std::to_string(last_seed);

Arguments buggy(const char* name) { return {CLMIMIC_TEST_BUGS, name}; }
Arguments corrected(const char* name) { return {CLMIMIC_TEST_BUGS, name, "corrected"}; }

Arguments on_one_core(Arguments program) {
  program.insert(program.begin(), {"taskset", "--cpu-list", std::to_string(sched_getcpu())});
  return program;
}

// As the launcher names it, or nothing.
std::string first_failing_seed(const Outcome& outcome) {
  const std::string start = "clmimic: seed ";
  const std::vector lines = lines_with(outcome.err, start);
  return lines.empty() ? "" : std::to_string(std::stoi(lines[0].substr(start.size())));
}

struct Luck : Named {
  // One under which it passes with no seed.
  const char* profile = "generic";
};

const Luck lucky[] = {
    {{"group-order"}},
    {{"last-writer"}},
    {{"progress-of-others"}},
    {{"wave-order"}},
    {{"wave-order"}, "nvidia-h100"},
    {{"atomic-order"}},
    {{"two-queues"}},
    {{"out-of-order-queue"}},
    {{"out-of-order-queue"}, "nvidia-h100"},
    {{"late-write"}},
    {{"late-read"}},
    {{"early-read"}, "pocl"},
    {{"late-event-callback"}},
    {{"early-event-callback"}, "nvidia-h100"},
    {{"late-destructor-callback"}},
    {{"late-build"}},
    {{"chosen-local-size"}},
    {{"buffer-order"}},
    {{"buffer-alignment"}},
    {{"variable-order"}},
    {{"svm-alignment"}},
    {{"zeros-in-buffer"}, "pocl"},
    {{"finite-junk"}},
    {{"zeros-in-local-memory"}, "pocl"},
    {{"negative-junk-in-variable"}},
};

class RelianceOnLuck : public LauncherTest, public testing::WithParamInterface<Luck> {
 protected:
  // No check gives it away.
  [[nodiscard]] Outcome run(const Arguments& program, Arguments options) const {
    options.insert(options.end(), {"--as", GetParam().profile, "--check", "none"});
    return simulate(program, options);
  }

  const Arguments bug = buggy(GetParam().name);
};

TEST_P(RelianceOnLuck, PassesWithNoSeed) { EXPECT_TRUE(replayed(run(on_one_core(bug), {}), "right\n")); }

TEST_P(RelianceOnLuck, FailsUnderSomeSeedAndAlikeOnAnyMachine) {
  const Outcome search = run(bug, {"--seed", all_seeds});
  ASSERT_TRUE(ended(search, status_failed, {"is the first that fails"}));
  const std::string seed = first_failing_seed(search);
  for (const Outcome& again : {run(bug, {"--seed", seed, "--vector-limit", "sse4"}),
                               run(on_one_core(bug), {"--seed", seed, "--vector-limit", "none"})}) {
    EXPECT_TRUE(ended(again, status_failed));
    EXPECT_EQ(again.err, search.err.substr(0, search.err.find("clmimic: seed ")));
  }
}

TEST_P(RelianceOnLuck, IsSilentAndRightUnderEverySeedOnceCorrected) {
  const Arguments options{"--as", GetParam().profile, "--check", "all", "--seed", all_seeds};
  EXPECT_TRUE(replayed(simulate(corrected(GetParam().name), options), "right\n"));
}

INSTANTIATE_TEST_SUITE_P(, RelianceOnLuck, testing::ValuesIn(lucky), [](const auto& given) {
  return as_identifier(given.param.name) + "_under_" + as_identifier(given.param.profile);
});

class Seeds : public LauncherTest {
 protected:
  // Of a run that has written "seeds.xml". A failure's text has the command that repeats it.
  [[nodiscard]] std::vector<int> failures_in_report() const {
    const std::string option = "--seed ";
    std::vector<int> seeds;
    for (const std::string& line : lines_with(read_file(sandbox.root / "seeds.xml"), "repeat: ")) {
      seeds.push_back(std::stoi(line.substr(line.find(option) + option.size())));
    }
    return seeds;
  }

  [[nodiscard]] std::vector<int> failures_one_by_one() const {
    std::vector<int> seeds;
    for (int seed = 1; seed <= last_seed; ++seed) {
      if (simulate(sometimes_wrong, {"--seed", std::to_string(seed)}).status != 0) {
        seeds.push_back(seed);
      }
    }
    return seeds;
  }

  const Arguments sometimes_wrong = buggy("finite-junk");
};

TEST_F(Seeds, ARangeNamesTheFirstThatFailsAndTheCommandThatRepeatsIt) {
  const std::vector failures = failures_one_by_one();
  ASSERT_GE(failures.size(), 2U);
  ASSERT_LT(failures.size(), last_seed / 2U);
  const Outcome outcome = simulate(sometimes_wrong, {"--seed", all_seeds, "--jobs", "4"});
  EXPECT_EQ(first_failing_seed(outcome), std::to_string(failures[0]));
  const std::string later = std::to_string(failures[0] + 1) + ".." + std::to_string(last_seed);
  EXPECT_EQ(first_failing_seed(simulate(sometimes_wrong, {"--seed", later})), std::to_string(failures[1]));

  const std::string line = lines_with(outcome.err, "repeat: ").at(0);
  EXPECT_TRUE(ended(sandbox.run({"bash", "-c", line.substr(line.find(": ") + 2)}), status_failed, {"wrong result"}));
}

TEST_F(Seeds, ShardsTogetherHaveExactlyTheFailuresOfTheWhole) {
  std::vector<int> together;
  for (const char* shard : {"1/3", "2/3", "3/3"}) {
    const Outcome outcome = simulate(sometimes_wrong, {"--seed", all_seeds, "--shard", shard, "--junit", "seeds.xml"});
    const std::vector failures = failures_in_report();
    EXPECT_TRUE(ended(outcome, failures.empty() ? 0 : status_failed));
    together.insert(together.end(), failures.begin(), failures.end());
  }
  std::ranges::sort(together);
  EXPECT_EQ(together, failures_one_by_one());
}

TEST_F(Seeds, ChangeNothingThatRandomCorrectCallsPrint) {
  for (const char* number : {"1", "2", "3", "4"}) {
    const Arguments program = scenario("random", number);
    const Outcome plain = simulate(program);
    for (const char* seed : {"0", "1", "2", "3"}) {
      EXPECT_TRUE(replayed(simulate(program, {"--seed", seed}), plain.out)) << number << " under " << seed;
    }
  }
}

TEST_F(Seeds, ProfilingTimesRepeat) {
  const Outcome first = simulate(example("pipeline"), {"--as", "nvidia-h100", "--seed", "2"});
  EXPECT_TRUE(printed(first, {" ns)"}));
  const Arguments options{"--as", "nvidia-h100", "--seed", "2", "--vector-limit", "none"};
  EXPECT_TRUE(replayed(simulate(on_one_core(example("pipeline")), options), first.out));
}

TEST_F(Seeds, AFindingNamesItsSeed) {
  EXPECT_TRUE(ended(simulate(buggy("isaac-partial-tile"), {"--seed", "7"}), status_finding,
                    {"out-of-bounds read", "work-item (35, 0, 0)", "found with --seed 7"}));
}

TEST_F(Seeds, WorkThatLagsIsCheckedWhenItsQueueIsReleased) {
  for (const Arguments& options :
       {Arguments{"--as", "nvidia-h100"}, {"--seed=1"}, {"--seed=2"}, {"--seed=3"}, {"--seed=4"}}) {
    EXPECT_TRUE(ended(simulate(buggy("abandoned-overrun"), options), status_finding, {"out-of-bounds write"}));
    EXPECT_TRUE(replayed(simulate(corrected("abandoned-overrun"), options), "right\n"));
  }
}

TEST_F(Seeds, ACallOutwaitsACallbackThatTheMachineStalls) {
  EXPECT_TRUE(replayed(simulate(buggy("stalled-callback"), {"--seed", "1"}), "right\n"));
}

TEST_F(Seeds, ACallGivesUpOnACallbackThatSpinsUntilItReturns) {
  EXPECT_TRUE(replayed(simulate(corrected("spinning-callback"), {"--seed", "1"}), "right\n"));
}

TEST_F(Seeds, TheVariableWorksWithNoLauncher) {
  const Outcome launched = simulate(buggy("atomic-order"), {"--seed", "18446744073709551615"});
  register_simulator("generic");
  sandbox.environment["CLMIMIC_SEED"] = "18446744073709551615";
  EXPECT_TRUE(ended(launched, status_failed, {"wrong result"}));
  EXPECT_TRUE(ended(sandbox.run(buggy("atomic-order")), status_failed, {launched.err}));
}

TEST_F(Seeds, AWrongSeedIsRefused) {
  for (const char* seed : {"one", "-1", "1.5", "18446744073709551616", "5..2", "1.."}) {
    EXPECT_TRUE(ended(simulate(sometimes_wrong, {std::string("--seed=") + seed}), status_unable, {seed}));
  }
  register_simulator("generic");
  sandbox.environment["CLMIMIC_SEED"] = "1..4";
  EXPECT_TRUE(ended(sandbox.run(sometimes_wrong), status_unable, {"CLMIMIC_SEED is '1..4'"}));
}

TEST_F(Seeds, ARecordingKeepsWhatItsSeedChose) {
  const Outcome recorded = sandbox.record(buggy("atomic-order"), {"--as", "generic", "--seed", "1"});
  const Outcome plain = simulate(buggy("atomic-order"), {"--seed", "1"});
  EXPECT_TRUE(ended(recorded, status_failed, {plain.err}));
  EXPECT_TRUE(ended(sandbox.replay(buggy("atomic-order")), status_failed, {plain.err}));
}

}  // namespace
}  // namespace e2e
