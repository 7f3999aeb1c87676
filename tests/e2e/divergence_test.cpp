// A program whose input has changed is stopped and told why, before it can see a stale result.

#include "harness/assertions.hpp"

namespace e2e {
namespace {

struct Change : Named {
  const char* scenario;
  const char* variation;
  Phrases phrases = {};
  Driver driver = Driver::pocl;
};

using ChangedInput = testing::TestWithParam<Change>;

TEST_P(ChangedInput, Diverges) {
  const Change& change = GetParam();
  const Sandbox sandbox(change.driver);
  ASSERT_TRUE(succeeded(sandbox.record(scenario(change.scenario))));
  const Arguments changed = scenario(change.scenario, change.variation);
  const Outcome bare = sandbox.run(changed);
  ASSERT_TRUE(succeeded(bare));
  EXPECT_TRUE(diverged(sandbox.replay(changed), bare, change.phrases));
}

const char* const launch = "clEnqueueNDRangeKernel";
const char* const read_back = "clEnqueueReadBuffer";
const char* const nearest = "nearest recorded";

const std::vector<Change> changed_uploads = {
    {{"Write"}, "upload-write", "changed", {launch, nearest, "byte 17"}},
    {{"NonBlockingWrite"}, "upload-non-blocking", "changed", {launch, nearest, "byte 17"}},
    {{"CopyHostPtr"}, "upload-copy-host-ptr", "changed", {launch, nearest, "byte 17"}},
    {{"UseHostPtr"}, "upload-use-host-ptr", "changed", {launch, nearest, "byte 17"}},
    {{"UseHostPtrBetweenLaunches"}, "host-pointer", "changed-between-launches", {"byte 17"}},
    {{"Map"}, "upload-map", "changed", {launch, nearest, "byte 17"}},
    {{"Rectangle"}, "upload-rectangle", "changed", {launch, nearest, "byte 17"}},
    {{"FillPattern"}, "upload-fill", "changed", {nearest, "byte 17"}},
    {{"OneOfManyPieces"}, "word-by-word", "changed", {nearest, "argument 0"}},
    {{"InPlaceBehindAGate"}, "in-place-behind-a-gate", "changed", {nearest, "byte 17"}},
    {{"HostPointerBehindAGate"}, "host-pointer-filled-behind-a-gate", "changed", {nearest, "byte 17"}},
    {{"BesideARunningKernel"}, "double-buffering", "changed", {nearest, "byte 17"}},
    {{"ReadAgainstItsFlags"}, "reading-a-write-only-buffer", "changed", {nearest, "byte 17"}},
    {{"BackgroundOfOneByte"}, "bytes-with-a-border", "other-background", {nearest, "byte 0"}},
    {{"ThroughACopy"}, "upload-copy", "changed", {nearest, "byte 17"}},
    {{"ThroughAParentBuffer"}, "sub-buffers", "changed", {launch, nearest}},
    {{"DeepInALargeTransfer"}, "large-transfer", "changed", {read_back, "byte 5000017"}},
    {{"ImageWrite"}, "image-write", "changed", {launch, nearest, "byte 17"}},
    {{"ImageHostPtr"}, "image-host-pointer", "changed", {launch, nearest, "byte 17"}},
    {{"ImageMap"}, "image-map", "changed", {launch, nearest, "byte 17"}},
    {{"ThroughImageCopies"}, "image-copies", "changed", {nearest}},
    {{"SvmMap"}, "svm-map", "changed", {launch, nearest, "byte 17"}},
    {{"SvmCopy"}, "svm-copy", "changed", {launch, nearest, "byte 17"}},
    {{"PointerInsideSvm"}, "svm-linked-list", "other-link", {"clEnqueueTask"}},
    {{"ReadByANativeKernel"}, "native-kernel", "changed", {"clEnqueueNativeKernel", "byte 17"}},
    {{"VectorElement"}, "padded-elements", "other-component", {launch}},
    {{"StructElement"}, "padded-elements", "other-member", {launch}},
    {{"InOneThreadWithItsOwnQueue"}, "threads-with-own-queues", "changed", {launch}},
    {{"InOneThreadOfASharedQueue"}, "threads-sharing-a-queue", "changed", {launch}},
    {{"InOneThreadOfASharedBuffer"}, "threads-writing-a-buffer", "changed", {read_back}},
};
INSTANTIATE_TEST_SUITE_P(Upload, ChangedInput, testing::ValuesIn(changed_uploads), row_name);

const std::vector<Change> surviving_junk = {
    {{"HalfWrittenOver"}, "junk-half-written-over", "other-junk", {read_back}},
    {{"HalfStoredOver"}, "junk-half-stored-over", "other-junk"},
    {{"ConditionallyStoredOver"}, "junk-partly-stored-over", "other-junk"},
    {{"AddedTo"}, "junk-accumulated", "other-junk", {launch}},
    {{"ReadThroughAnotherArgument"}, "junk-aliased", "other-junk", {launch}},
};
INSTANTIATE_TEST_SUITE_P(Junk, ChangedInput, testing::ValuesIn(surviving_junk), row_name);

const std::vector<Change> launches = {
    {{"ScalarArgument"}, "one-launch", "other-factor", {launch, nearest, "argument 2"}},
    {{"SwappedBuffers"}, "one-launch", "swapped-buffers", {launch, nearest}},
    {{"VectorArgument"}, "padded-arguments", "other-component", {launch, nearest, "argument 1"}},
    {{"StructArgument"}, "padded-arguments", "other-member", {launch, nearest, "argument 2"}},
    {{"LateInALongRun"}, "many-commands", "late-change", {launch, nearest, "argument 1", "0x2edb"}},
    {{"LocalArgument"}, "local-and-null-arguments", "other-local-size", {"clSetKernelArg", nearest, "argument 1"}},
    {{"SvmArgument"}, "svm-interior-pointer", "other-offset", {launch, nearest, "argument 0"}},
    {{"Sampler"}, "image-write", "other-sampler", {nearest}},
    {{"Seed"}, "seeded", "other-seed", {launch, nearest, "argument 1"}},
    {{"GlobalSize"}, "one-launch", "other-global-size", {launch, nearest, "global_work_size"}},
    {{"LocalSize"}, "one-launch", "other-local-size", {launch, nearest, "local_work_size"}},
    {{"Offset"}, "one-launch", "other-offset", {launch, nearest, "global_work_offset"}},
    {{"Kernel"}, "one-launch", "other-kernel", {nearest}},
};
INSTANTIATE_TEST_SUITE_P(Launch, ChangedInput, testing::ValuesIn(launches), row_name);

const std::vector<Change> programs = {
    {{"KernelBody"}, "source", "other-body", {nearest, "line 4"}},
    {{"TrailingConstantThatIsUsed"}, "trailing-constant", "other-value", {nearest}},
    {{"MacroOption"}, "options", "other-macro", {"clBuildProgram", nearest, "OFFSET=2"}},
    {{"ArithmeticOption"}, "options", "other-flag", {"clBuildProgram", nearest, "-cl-fast-relaxed-math"}},
    {{"Header"}, "headers-on-disk", "other-header", {"clBuildProgram", "direct.h"}},
    {{"NestedHeader"}, "headers-on-disk", "other-nested-header", {"clBuildProgram", "nested.h"}},
    {{"ComputedHeader"}, "headers-on-disk", "other-computed-header", {"clBuildProgram", "computed.h"}},
    {{"NewHeader"}, "headers-on-disk", "optional-header", {"'optional.h' is included here, but not in the recording"}},
    {{"EmbeddedHeader"}, "compile-and-link", "other-header", {nearest}},
    {{"Library"}, "compile-and-link", "other-library", {nearest}},
    {{"Il"}, "il-program", "other-il", {nearest}, Driver::mock},
    {{"SpecializationConstant"}, "il-program", "other-constant", {nearest}, Driver::mock},
};
INSTANTIATE_TEST_SUITE_P(Program, ChangedInput, testing::ValuesIn(programs), row_name);

const std::vector<Change> commands = {
    {{"MissingLaunch"}, "one-launch", "no-launch", {read_back}},
    {{"ExtraLaunchInTheMiddle"}, "repeated-launches", "extra-launch"},
    {{"ExtraLaunchAtTheEnd"}, "repeated-launches", "more-rounds", {launch, "goes on past the end of the recording"}},
    {{"InAChildWhoseStatusIsIgnored"}, "child-processes", "one-changed", {launch, "argument 2"}},
};
INSTANTIATE_TEST_SUITE_P(Commands, ChangedInput, testing::ValuesIn(commands), row_name);

TEST(Divergence, AnotherProgramDiverges) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("transfers"))));
  EXPECT_TRUE(diverged(sandbox.replay(scenario("maps")), sandbox.run(scenario("maps"))));
}

TEST(Divergence, AHeaderThatHasGoneIsNamed) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("headers-on-disk", "optional-header"))));
  EXPECT_TRUE(ended(sandbox.replay(scenario("headers-on-disk")), status_diverged,
                    {"header 'optional.h' is in the recording, but was not found"}));
}

TEST(Divergence, AWaitThatNothingCanEndDoesNotHang) {
  const Sandbox sandbox;
  const Outcome recorded = sandbox.record(scenario("user-event"));
  ASSERT_TRUE(succeeded(recorded));
  const Outcome replay = sandbox.replay(scenario("user-event", "never-set"), {"--wait-limit", "1"});
  EXPECT_TRUE(ended(replay, status_diverged, {"clWaitForEvents"}));
  EXPECT_FALSE(contains(replay.out, "after:"));
}

using MissingCommands = testing::TestWithParam<Change>;

TEST_P(MissingCommands, AreLeftOverUnlessPartial) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario(GetParam().scenario))));
  const Arguments shorter = scenario(GetParam().scenario, GetParam().variation);
  EXPECT_TRUE(ended(sandbox.replay(shorter), status_diverged, {"left over"}));
  EXPECT_TRUE(replayed(sandbox.replay(shorter, {"--partial"}), sandbox.run(shorter).out));
}

const std::vector<Change> omissions = {
    {{"LastRound"}, "repeated-launches", "fewer-rounds"},
    {{"LastTestOfASuite"}, "suite", "first-only"},
    {{"FirstTestOfASuite"}, "suite", "second-only"},
    {{"WholeProcess"}, "child-processes", "one-missing"},
};
INSTANTIATE_TEST_SUITE_P(Without, MissingCommands, testing::ValuesIn(omissions), row_name);

TEST(Divergence, PartialDoesNotExcuseChangedInput) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("one-launch"))));
  for (const char* variation : {"other-factor", "no-launch"}) {
    const Arguments changed = scenario("one-launch", variation);
    EXPECT_TRUE(diverged(sandbox.replay(changed, {"--partial"}), sandbox.run(changed))) << variation;
  }
}

}  // namespace
}  // namespace e2e
