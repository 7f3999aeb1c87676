// What does not decide a result may differ between the recording and the replay, and so may what the user exempts.

#include "harness/assertions.hpp"

namespace e2e {
namespace {

struct Variation : Named {
  const char* scenario;
  const char* recorded;
  const char* replayed;
};

using HarmlessVariation = testing::TestWithParam<Variation>;

TEST_P(HarmlessVariation, ReplaysAsItRunsOnTheDriver) {
  const Variation& variation = GetParam();
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario(variation.scenario, variation.recorded))));
  const Arguments varied = scenario(variation.scenario, variation.replayed);
  const Outcome bare = sandbox.run(varied);
  ASSERT_TRUE(succeeded(bare));
  EXPECT_TRUE(replayed(sandbox.replay(varied), bare.out));
}

const std::vector<Variation> calls = {
    {{"MoreQueries"}, "queries", "", "more"},
    {{"NoQueries"}, "queries", "", "none"},
    {{"QueriesInAnotherOrder"}, "queries", "", "reordered"},
    {{"QueriesThatWereNeverRecorded"}, "queries", "none", ""},
    {{"UnusualQuestionsThatWereNeverRecorded"}, "unusual-questions", "none", ""},
    {{"MorePollsAndFlushes"}, "housekeeping", "", "more"},
    {{"NoPollsFlushesOrWaits"}, "housekeeping", "more", "none"},
    {{"PollsFlushesAndWaitsThatWereNeverRecorded"}, "housekeeping", "none", ""},
    {{"MorePollsBehindAUserEvent"}, "user-event", "", "more-polls"},
    {{"ArgumentsSetInAnotherOrder"}, "one-launch", "", "arguments-in-another-order"},
};
INSTANTIATE_TEST_SUITE_P(Calls, HarmlessVariation, testing::ValuesIn(calls), row_name);

const std::vector<Variation> timing = {
    {{"OwnQueuesReversed"}, "threads-with-own-queues", "", "reversed"},
    {{"OwnQueuesRacing"}, "threads-with-own-queues", "racing", "racing"},
    {{"OwnContextsReversed"}, "threads-with-own-contexts", "", "reversed"},
    {{"OwnContextsRacing"}, "threads-with-own-contexts", "", "racing"},
    {{"SharedQueueReversed"}, "threads-sharing-a-queue", "", "reversed"},
    {{"SharedQueueRacing"}, "threads-sharing-a-queue", "racing", "racing"},
    {{"SharedQueueNoLongerRacing"}, "threads-sharing-a-queue", "racing", ""},
    {{"SharedInputReversed"}, "threads-reading-a-buffer", "", "reversed"},
    {{"SharedInputRacing"}, "threads-reading-a-buffer", "racing", "racing"},
    {{"SharedBufferReversed"}, "threads-writing-a-buffer", "", "reversed"},
    {{"SharedBufferRacing"}, "threads-writing-a-buffer", "racing", "racing"},
    {{"UserEventSetSooner"}, "thread-sets-user-event", "", "at-once"},
    {{"UserEventSetLater"}, "thread-sets-user-event", "at-once", ""},
    {{"JobsReversed"}, "jobs-through-shared-buffers", "", "reversed"},
    {{"ProcessesReversed"}, "child-processes", "", "reversed"},
};
INSTANTIATE_TEST_SUITE_P(Timing, HarmlessVariation, testing::ValuesIn(timing), row_name);

const std::vector<Variation> sources = {
    {{"Whitespace"}, "source", "", "other-whitespace"},
    {{"Comments"}, "source", "", "other-comments"},
    {{"CutIntoOtherPieces"}, "source-in-pieces", "", "other-cut"},
    {{"AnotherPyOpenClSuffix"}, "source", "suffix", "suffix"},
    {{"PyOpenClSuffixAdded"}, "source", "", "suffix"},
    {{"PyOpenClSuffixRemoved"}, "source", "suffix", ""},
    {{"AnotherTemporaryDirectory"}, "headers-on-disk", "", ""},
    {{"CommentInAHeader"}, "headers-on-disk", "", "other-header-comment"},
};
INSTANTIATE_TEST_SUITE_P(Source, HarmlessVariation, testing::ValuesIn(sources), row_name);

const std::vector<Variation> junk = {
    {{"WrittenOver"}, "junk-written-over", "", "other-junk"},
    {{"WrittenOverInHalves"}, "junk-written-over-in-halves", "", "other-junk"},
    {{"FilledOver"}, "junk-filled-over", "", "other-junk"},
    {{"CopiedOver"}, "junk-copied-over", "", "other-junk"},
    {{"StoredOverByAKernel"}, "junk-stored-over", "", "other-junk"},
    {{"NeverRead"}, "junk-never-read", "", "other-junk"},
    {{"ReadOverBeforeItIsUploaded"}, "relay-through-host-memory", "", "other-junk"},
    {{"AroundARectangleThatIsRead"}, "rectangles", "", "other-surroundings"},
};
INSTANTIATE_TEST_SUITE_P(Junk, HarmlessVariation, testing::ValuesIn(junk), row_name);

const std::vector<Variation> padding = {
    {{"OfAVectorArgument"}, "padded-arguments", "", "other-vector-padding"},
    {{"OfAStructArgument"}, "padded-arguments", "", "other-struct-padding"},
    {{"OfVectorsInABuffer"}, "padded-elements", "", "other-vector-padding"},
    {{"OfStructsInABuffer"}, "padded-elements", "", "other-struct-padding"},
    {{"BetweenRowsOfARectangle"}, "upload-rectangle", "", "other-padding"},
    {{"BetweenRowsOfAnImage"}, "image-write", "", "other-padding"},
    {{"BetweenRowsOfAnImageInHostMemory"}, "image-host-pointer", "", "other-padding"},
};
INSTANTIATE_TEST_SUITE_P(Padding, HarmlessVariation, testing::ValuesIn(padding), row_name);

// The kernel is noise(out, seed, settings, table), and `settings` is {scale, seed}.
struct Exemption : Named {
  Arguments options;
  const char* covered;
  const char* not_covered;
};

using Exempting = testing::TestWithParam<Exemption>;

TEST_P(Exempting, ExcusesThatChangeAndNoOther) {
  const Exemption& exemption = GetParam();
  const Sandbox sandbox;
  const Outcome recorded = sandbox.record(scenario("seeded"));
  ASSERT_TRUE(succeeded(recorded));
  const Arguments covered = scenario("seeded", exemption.covered);
  EXPECT_TRUE(ended(sandbox.replay(covered), status_diverged));
  EXPECT_TRUE(replayed(sandbox.replay(covered, exemption.options), recorded.out));
  EXPECT_TRUE(ended(sandbox.replay(scenario("seeded", exemption.not_covered), exemption.options), status_diverged));
}

const std::vector<Exemption> exemptions = {
    {{"AnArgumentByIndex"}, {"--ignore-arg", "noise:1"}, "other-seed", "other-seed-member"},
    {{"AnArgumentByName"}, {"--ignore-arg", "noise:seed"}, "other-seed", "other-scale"},
    {{"TwoArguments"}, {"--ignore-arg", "noise:settings", "--ignore-arg", "noise:1"}, "other-scale", "other-table"},
    {{"AWholeBuffer"}, {"--ignore-arg", "noise:table"}, "other-table", "other-seed"},
    {{"BytesOfAStruct"}, {"--ignore-bytes", "noise:settings:4:4"}, "other-seed-member", "other-scale"},
    {{"BytesOfABuffer"}, {"--ignore-bytes", "noise:3:17:1"}, "other-table", "other-seed"},
};
INSTANTIATE_TEST_SUITE_P(Exemption, Exempting, testing::ValuesIn(exemptions), row_name);

TEST(ExemptBytes, EndExactlyWhereTheRangeDoes) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("seeded"))));
  const Outcome replay = sandbox.replay(scenario("seeded", "other-table"),
                                        {"--ignore-bytes", "noise:table:0:17", "--ignore-bytes", "noise:table:18:100"});
  EXPECT_TRUE(ended(replay, status_diverged, {"byte 17"}));
}

std::string warm_instead_of_cold(std::string out) { return out.replace(out.find("cold"), 4, "warm"); }

TEST(BinaryCache, AColdTraceReplaysWithTheRecordingsWarmCache) {
  const Sandbox sandbox;
  const Outcome recorded = sandbox.record(scenario("binary-cache"));
  ASSERT_TRUE(printed(recorded, {"cache: cold"}));
  EXPECT_FALSE(contains(recorded.err, "no source"));
  EXPECT_TRUE(replayed(sandbox.replay(scenario("binary-cache")), warm_instead_of_cold(recorded.out)));
}

TEST(BinaryCache, AColdTraceReplaysColdAndThenWarm) {
  const Sandbox sandbox;
  const Outcome recorded = sandbox.record(scenario("binary-cache"));
  ASSERT_TRUE(printed(recorded, {"cache: cold"}));
  std::filesystem::remove_all(sandbox.root / "cache");
  EXPECT_TRUE(replayed(sandbox.replay(scenario("binary-cache")), recorded.out));
  EXPECT_TRUE(replayed(sandbox.replay(scenario("binary-cache")), warm_instead_of_cold(recorded.out)));
}

TEST(BinaryCache, AWarmTraceIsSaidToHaveNoSourceAndReplaysOnlyWarm) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.run(scenario("binary-cache"))));
  const Outcome recorded = sandbox.record(scenario("binary-cache"));
  EXPECT_TRUE(ended(recorded, 0, {"no source"}));
  EXPECT_TRUE(replayed(sandbox.replay(scenario("binary-cache")), recorded.out));
  std::filesystem::remove_all(sandbox.root / "cache");
  EXPECT_TRUE(ended(sandbox.replay(scenario("binary-cache")), status_diverged));
}

TEST(BinaryCache, ColdHidesTheCacheAndLeavesItAlone) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.run(scenario("binary-cache"))));
  const std::string cached = read_file(sandbox.root / "cache/scenario.binary");
  const Outcome recorded = sandbox.record(scenario("binary-cache"), {"--cold"});
  EXPECT_TRUE(printed(recorded, {"cache: cold"}));
  EXPECT_FALSE(contains(recorded.err, "no source"));
  EXPECT_TRUE(read_file(sandbox.root / "cache/scenario.binary") == cached);
}

}  // namespace
}  // namespace e2e
