// Traces whose checksums are right, and which ask too much or can't be true.

#include "tests/fuzz/forged_test.hpp"
#include "traces/limits.hpp"

namespace clmimic::fuzzing {
namespace {

using e2e::ended;
using e2e::status_unable;

class HostileTrace : public ForgedTest {
 protected:
  // Diff reads with the model, as a replay does, and needs no program.
  [[nodiscard]] testing::AssertionResult is_refused(const std::string& bytes, const std::string& cause) const {
    return ended(run_on(bytes, "diff", {sandbox.trace}), status_unable, {cause});
  }
  [[nodiscard]] testing::AssertionResult is_refused(const std::string& cause) const {
    return is_refused(saxpy.bytes(), cause);
  }

  Blob repeated_chunk(Word times) {
    const Digest name = saxpy.store(std::string(chunk_size, ' '));
    Blob blob{times * chunk_size, {}};
    for (Word index = 0; index < times; ++index) {
      blob.stored += bytes_of(name);
    }
    return blob;
  }

  // Makes the trace's one read into another call, on the same queue and buffer.
  Call& turn_read_into(CallId id) {
    Call& call = saxpy.call(CallId::clEnqueueReadBuffer);
    const Arguments read = call.arguments;
    call.reset(spec_of(id));
    std::copy_n(read.begin(), 3, call.arguments.begin());
    return call;
  }

  static std::string triple(Word x, Word y, Word z) { return std::string(bytes_of(std::array{x, y, z})); }
};

TEST_F(HostileTrace, IsAcceptedUntilItIsChanged) { EXPECT_TRUE(e2e::succeeded(run("diff", {sandbox.trace}))); }

TEST_F(HostileTrace, NamesOneChunkAMillionTimes) {
  saxpy.data(CallId::clEnqueueReadBuffer, Purpose::download).blob = repeated_chunk(1'000'000);
  EXPECT_TRUE(is_refused("bytes in one transfer"));
}

TEST_F(HostileTrace, HasAHugeSource) {
  saxpy.data(CallId::clCreateProgramWithSource, Purpose::source).blob = {Word{1} << 32U, {}};
  EXPECT_TRUE(is_refused("bytes in one source"));
}

TEST_F(HostileTrace, GivesOneSourceAsAMillionHeaders) {
  saxpy.data(CallId::clCreateProgramWithSource, Purpose::source).blob = repeated_chunk(1);
  Call& build = saxpy.call(CallId::clBuildProgram);
  const std::vector<Word> headers(1'000'000, build.value("program"));
  build.reset(spec_of(CallId::clCompileProgram));
  set_value(build, "program", headers.front());
  set_bytes(build, "input_headers", std::string(bytes_of_array<Word>(headers)));
  EXPECT_TRUE(is_refused("bytes of code"));
}

TEST_F(HostileTrace, ExpandsThousandsOfTimes) {
  LooseTrace bomb = saxpy.frames();
  bomb.frames.push_back({{.kind = FrameKind::segment, .codec = Codec::zstd, .number = 1, .digest = {}},
                         std::string(max_frame_size, '\0')});
  bomb.frames.resize(bomb.frames.size() + 2, LooseFrame(bomb.frames.back()));
  EXPECT_TRUE(is_refused(bomb.bytes(), "once they are decompressed"));
}

TEST_F(HostileTrace, HasALongChainOfForks) {
  for (std::uint32_t parent = 0; parent <= limits::fork_depth; ++parent) {
    saxpy.processes.push_back({{Fork{parent, parent, 0}, nullptr}});
  }
  EXPECT_TRUE(ended(run("show"), status_unable, {"each forked from the last"}));
}

TEST_F(HostileTrace, HasARectangleThatOverflowsOrNeverEnds) {
  Call& read = turn_read_into(CallId::clEnqueueReadBufferRect);
  set_value(read, "buffer_row_pitch", 2);
  set_bytes(read, "region", triple(1, Word{1} << 32U, Word{1} << 32U));
  EXPECT_TRUE(is_refused("more memory than any device has"));
  set_bytes(read, "region", triple(1, Word{1} << 32U, 1));
  EXPECT_TRUE(is_refused("rows in one rectangle"));
}

TEST_F(HostileTrace, MapsBeyondItsBuffer) {
  Call& map = turn_read_into(CallId::clEnqueueMapBuffer);
  set_value(map, "offset", 4096);
  set_value(map, "size", 4096);
  EXPECT_TRUE(is_refused("beyond the end of its memory"));
}

TEST_F(HostileTrace, NestsSubBuffersWithoutEnd) {
  Entries nest;
  for (Word handle = saxpy.call(CallId::clCreateBuffer).returned; nest.size() < 100; handle = nest.size()) {
    const auto call = std::make_shared<Call>(CallId::clCreateSubBuffer, Arguments{handle});
    nest.insert(nest.end(), {{Begin{}, call}, {End{}, call}});
    call->returned = nest.size();
  }
  saxpy.insert_after(saxpy.call(CallId::clEnqueueReadBuffer), nest);
  EXPECT_TRUE(is_refused("each made from the last"));
}

TEST_F(HostileTrace, HasMoreDataThanAReplayedProgramHasRoomFor) {
  saxpy.data(CallId::clEnqueueReadBuffer, Purpose::download).blob = repeated_chunk(4);
  EXPECT_TRUE(
      ended(run("replay", {"--", std::string(e2e::paths::example_prefix) + "saxpy"}), status_unable, {"has room for"}));
}

TEST_F(HostileTrace, GivesItsCallsDespiteADamagedNoteOrJournal) {
  LooseTrace loose = saxpy.frames();
  loose.frames.push_back({{.kind = FrameKind::note, .number = 1, .digest = {}}, "a device"});
  std::string bytes = loose.bytes();
  bytes.back() = '!';
  loose.frames.back() = {{.kind = FrameKind::journal, .number = 1, .digest = {}}, "\xff"};
  for (const std::string& damaged : {bytes, loose.bytes()}) {
    const e2e::Outcome shown = run_on(damaged, "show");
    EXPECT_TRUE(ended(shown, status_unable, {"damaged in the frame"}));
    EXPECT_TRUE(e2e::contains(shown.out, "clReleaseContext"));
  }
}

TEST_F(HostileTrace, SaysWhenASegmentIsMissing) {
  LooseTrace loose = saxpy.frames();
  loose.frames.push_back({{.kind = FrameKind::segment, .number = 2, .digest = {}}, ""});
  EXPECT_TRUE(ended(run_on(loose.bytes(), "show"), status_unable, {"damaged"}));
}

}  // namespace
}  // namespace clmimic::fuzzing
