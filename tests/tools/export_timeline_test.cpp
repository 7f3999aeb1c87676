// clmimic export --to perfetto, and where any export may write.

#include <nlohmann/json.hpp>
#include <set>

#include "tests/e2e/harness/assertions.hpp"

namespace e2e {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

fs::path in_corpus(const std::string& name) { return fs::path(paths::corpus) / (name + ".trace"); }

Outcome export_to(const Sandbox& sandbox, const std::string& format, const fs::path& output,
                  const Arguments& more = {}) {
  Arguments arguments = {sandbox.launcher, "export", sandbox.trace, "--to", format, "-o", output};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return sandbox.run(arguments);
}

struct Slice {
  std::string track;
  std::string name;
  std::string category;
  Json arguments;
  // In nanoseconds.
  long long start = 0;
  long long end = 0;
};

// Reads the events as a viewer would, and fails the test where one would drop or mis-nest any.
struct Timeline {
  explicit Timeline(const fs::path& path) {
    const Json events = Json::parse(read_file(path)).at("traceEvents");
    std::map<int, std::string> names;
    std::map<int, std::vector<Slice>> tracks;
    const auto nanoseconds = [](const Json& time) { return std::llround(time.get<double>() * 1000); };
    for (const Json& event : events) {
      const long long start = nanoseconds(event.at("ts"));
      if (event.at("name") == "thread_name") {
        names[event.at("tid")] = event.at("args").at("name");
      } else if (event.at("ph") == "X" || event.at("ph") == "B" || event.at("ph") == "i") {
        const long long end = event.at("ph") == "B" ? LLONG_MAX : start + nanoseconds(event.value("dur", Json(0)));
        slices.push_back({names.at(event.at("tid")), event.at("name"), event.at("cat"), event.at("args"), start, end});
        tracks[event.at("tid")].push_back(slices.back());
      }
    }
    for (auto& [id, track] : tracks) {
      std::ranges::sort(track, {}, &Slice::start);
      for (std::size_t index = 1; index < track.size() && track[0].track.starts_with("queue"); ++index) {
        EXPECT_GT(track[index].start, track[index - 1].end) << track[index].name << " on " << track[index].track;
      }
    }
    std::map<int, std::pair<Slice, long long>> sources;
    for (const Json& event : events) {
      if (event.at("ph") != "s" && event.at("ph") != "f") {
        continue;
      }
      const long long time = nanoseconds(event.at("ts"));
      const std::vector<Slice>& track = tracks.at(event.at("tid"));
      const Slice& open = track.at(std::ranges::upper_bound(track, time, {}, &Slice::start) - track.begin() - 1);
      EXPECT_LT(time, open.end);
      if (event.at("ph") == "s") {
        sources[event.at("id")] = {open, time};
      } else {
        EXPECT_GT(time, sources.at(event.at("id")).second);
        arrows.emplace_back(sources.at(event.at("id")).first, open);
      }
    }
  }

  [[nodiscard]] std::vector<Slice> named(std::string_view prefix) const {
    std::vector<Slice> found;
    std::ranges::copy_if(slices, std::back_inserter(found),
                         [&](const Slice& each) { return each.name.starts_with(prefix); });
    std::ranges::sort(found, {}, &Slice::start);
    return found;
  }
  [[nodiscard]] long arrows_between(std::string_view from, std::string_view to) const {
    return std::ranges::count_if(arrows, [&](const auto& arrow) {
      return arrow.first.name.starts_with(from) && arrow.second.name.starts_with(to);
    });
  }

  std::vector<Slice> slices;
  std::vector<std::pair<Slice, Slice>> arrows;
};

Timeline timeline_of(const Sandbox& sandbox) {
  EXPECT_TRUE(replayed(export_to(sandbox, "perfetto", "timeline.json"), ""));
  return Timeline(sandbox.root / "timeline.json");
}

TEST(ExportedTimeline, ShowsMeasuredAndEstimatedCommandsWithTheirDependencies) {
  Sandbox sandbox;
  sandbox.trace = in_corpus("pipeline");
  const Timeline timeline = timeline_of(sandbox);

  const std::vector<Slice> launches = timeline.named("collatz");
  ASSERT_EQ(launches.size(), 3U);
  EXPECT_EQ(launches[0].name, "collatz");
  EXPECT_EQ(launches[0].track, "queue#1 on NVIDIA H100 80GB HBM3");
  EXPECT_EQ(launches[0].arguments.at("global_work_size"), "{2048}");
  EXPECT_EQ(launches[0].end - launches[0].start, 48256);
  EXPECT_GT(launches[0].start, timeline.named("clEnqueueNDRangeKernel").at(0).start);
  EXPECT_LT(launches[2].end, timeline.named("clFinish").at(0).end);

  const Slice upload = timeline.named("WriteBuffer").at(0);
  EXPECT_EQ(upload.name, "WriteBuffer, 8,192 bytes (estimate)");
  EXPECT_LT(upload.end, launches[0].start);
  EXPECT_EQ(timeline.arrows_between("clEnqueueNDRangeKernel", "collatz"), 3);
  EXPECT_EQ(timeline.arrows_between("WriteBuffer", "collatz"), 3);
  EXPECT_EQ(timeline.arrows_between("collatz", "MapBuffer"), 3);
}

TEST(ExportedTimeline, HoldsACommandBackUntilAnotherThreadSetsItsUserEvent) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("thread-sets-user-event"))));
  const Timeline timeline = timeline_of(sandbox);

  const Slice setting = timeline.named("clSetUserEventStatus").at(0);
  EXPECT_EQ(setting.track, "thread #1");
  EXPECT_GT(timeline.named("ReadBuffer").at(0).start, setting.start);
  EXPECT_EQ(timeline.arrows_between("clSetUserEventStatus", ""), 1);
}

TEST(ExportedTimeline, KeepsEveryCommandOfThreadsAndProcesses) {
  for (const char* name : {"threads-sharing-a-queue", "out-of-order-queue", "concurrent-processes", "random"}) {
    const Sandbox sandbox;
    ASSERT_TRUE(succeeded(sandbox.record(scenario(name))));
    const Timeline timeline = timeline_of(sandbox);
    const auto commands =
        std::ranges::count_if(timeline.slices, [](const Slice& each) { return each.track.starts_with("queue"); });
    EXPECT_EQ(commands, Json::parse(sandbox.show({"--json", "--summary"}).out).at("commands")) << name;
    EXPECT_EQ(timeline.arrows_between("clEnqueue", ""), commands) << name;
  }
}

TEST(ExportedTimeline, MarksFailedCallsAndOneThatNeverReturned) {
  for (const auto& [fault, name] : {std::pair("-9999", "clEnqueueReadBuffer failed: -9999"),
                                    std::pair("abort", "clEnqueueReadBuffer did not return")}) {
    Sandbox sandbox(Driver::mock);
    sandbox.environment["MOCK_FAULT"] = std::string("clEnqueueReadBuffer@2=") + fault;
    sandbox.record(scenario("transfers"));
    std::set<std::string> tracks;
    for (const Slice& slice : timeline_of(sandbox).named(name)) {
      tracks.insert(slice.track);
    }
    EXPECT_EQ(tracks, (std::set<std::string>{"failures", "thread #0"})) << name;
  }
}

TEST(Export, GivesWhatIsWholeOfATruncatedTrace) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("many-commands"))));
  fs::resize_file(sandbox.trace, fs::file_size(sandbox.trace) * 3 / 4);

  EXPECT_TRUE(ended(export_to(sandbox, "perfetto", "part.json"), status_unable, {"only part", "truncated"}));
  EXPECT_TRUE(read_file(sandbox.root / "part.json").ends_with("}\n]}\n"));
  EXPECT_TRUE(ended(export_to(sandbox, "c", "part"), status_unable, {"only part", "truncated"}));
  EXPECT_TRUE(contains(read_file(sandbox.root / "part/main.c"), "They end early"));
}

TEST(Export, LosesNothingThatExists) {
  Sandbox sandbox;
  const std::string recording = read_file(in_corpus("saxpy"));
  sandbox.trace = sandbox.add_file("dossier é/data.bin", recording);
  const fs::path file = sandbox.add_file("old.json", "old");
  const fs::path notes = sandbox.add_file("old/program7.cl", "notes");

  EXPECT_TRUE(ended(export_to(sandbox, "perfetto", file), status_unable, {"--force"}));
  EXPECT_TRUE(ended(export_to(sandbox, "c", "old"), status_unable, {"--force"}));
  EXPECT_TRUE(ended(export_to(sandbox, "c", file, {"--force"}), status_unable, {"not a folder"}));
  EXPECT_TRUE(ended(export_to(sandbox, "perfetto", sandbox.trace, {"--force"}), status_unable, {"the trace itself"}));
  EXPECT_TRUE(ended(export_to(sandbox, "c", "dossier é", {"--force"}), status_unable, {"the trace itself"}));
  EXPECT_TRUE(ended(export_to(sandbox, "pdf", "new"), status_unable, {"c or perfetto"}));
  EXPECT_EQ(read_file(file), "old");
  EXPECT_EQ(read_file(sandbox.trace), recording);
  EXPECT_EQ(std::distance(fs::directory_iterator(sandbox.trace.parent_path()), {}), 1);

  EXPECT_TRUE(succeeded(export_to(sandbox, "perfetto", file, {"--force"})));
  EXPECT_TRUE(contains(read_file(file), "traceEvents"));
  EXPECT_TRUE(succeeded(export_to(sandbox, "c", "old/", {"--force"})));
  EXPECT_EQ(read_file(notes), "notes");
}

TEST(Export, LeavesNothingOnAFullDisk) {
  const Sandbox sandbox;
  const fs::path folder = sandbox.add_directory("out");
  for (const char* format : {"c", "perfetto"}) {
    const Command command{
        {sandbox.launcher, "export", in_corpus("blur"), "--to", format, "-o", folder / "new"}, {}, sandbox.root, 2000};
    EXPECT_TRUE(ended(Process(command).wait(), status_unable, {"cannot write"}));
    EXPECT_TRUE(fs::is_empty(folder));
  }
}

}  // namespace
}  // namespace e2e
