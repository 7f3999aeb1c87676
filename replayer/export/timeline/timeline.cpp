#include "replayer/export/timeline/timeline.hpp"

#include "icd/constants.hpp"
#include "icd/progress.hpp"
#include "replayer/export/timeline/queues.hpp"
#include "replayer/export/whole_part.hpp"
#include "replayer/recorded/follower.hpp"
#include "traces/call_text.hpp"
#include "traces/survey.hpp"

namespace clmimic::exporting {
namespace {

// Ten years, which leaves room for sums of times.
Nanoseconds bounded(std::uint64_t time) { return static_cast<Nanoseconds>(std::min(time, std::uint64_t{1} << 58U)); }

// Empty if all went well.
std::string failure_of(const RecordedCall& recorded) {
  if (!recorded.finished) {
    return "did not return";
  }
  if (!recorded.call.succeeded()) {
    return "failed: " + error_name(recorded.call.status);
  }
  if (recorded.completion && recorded.completion->status < 0) {
    return "failed later: " + error_name(recorded.completion->status);
  }
  return {};
}

class ProcessTimeline final : public FollowerListener {
 public:
  ProcessTimeline(EventFile& file, Knowledge& knowledge, std::uint32_t process, Progress& progress)
      : file_(file),
        progress_(progress),
        suffix_(knowledge.trace.processes().size() > 1 ? fmt::format(" of process {}", process) : ""),
        group_(file.add_group("Calls" + suffix_)),
        follower_(knowledge, process),
        queues_(file, follower_.model, "Queues" + suffix_) {}

  // Throws a Failure for damage, once all before it has been written.
  void write() {
    const std::string damage = read_whole_part([&] {
      while (follower_.step(*this)) {
      }
    });
    queues_.finish();
    if (!damage.empty()) {
      throw Failure(damage);
    }
  }

 private:
  void on_call(RecordedCall& recorded, const Digest& /*key*/, const Code& /*code*/) override {
    if (recorded.by_recorder || recorded.inherited) {
      printer_.number_objects(recorded);
      queues_.learn_from_recorder(recorded.call);
      return;
    }
    progress_.advance();
    CallPrinter::Printed printed = printer_.print(recorded);
    details_ = std::move(printed.arguments);
    details_.emplace_back("call", fmt::format("#{}", recorded.serial));
    details_.emplace_back("result", std::move(printed.result));
    if (!recorded.notifications.empty()) {
      std::string& said = details_.emplace_back("the driver said", "").second;
      for (const Callback& notification : recorded.notifications) {
        said.append(said.empty() ? "" : "\n").append(notification.text);
      }
    }
    const Moment start{track_of(recorded.thread), bounded(recorded.start)};
    const Nanoseconds duration = std::max<Nanoseconds>(bounded(recorded.duration), 1);
    draw_call(recorded, start, duration);
    queues_.add_call(recorded, start.track, {start.time, start.time + duration});
  }

  void on_enqueue(const RecordedCall& recorded, const Command& command) override {
    if (!recorded.by_recorder && !recorded.inherited) {
      queues_.add_command(recorded, command, details_);
    }
  }

  void on_object(const RecordedCall& /*recorded*/, const Made& made) override { queues_.forget(*made.object); }

  void draw_call(const RecordedCall& recorded, Moment start, Nanoseconds duration) {
    const std::string failure = failure_of(recorded);
    if (failure.empty()) {
      file_.slice(start, duration, "call", recorded.call.spec().name, details_);
      return;
    }
    const std::string name = fmt::format("{} {}", recorded.call.spec().name, failure);
    if (recorded.finished) {
      file_.slice(start, duration, "call,failed", name, details_);
    } else {
      file_.endless_slice(start, "call,failed", name, details_);
    }
    // A failed call is too short to see until one has zoomed in on it.
    if (!failures_) {
      failures_ = file_.add_track(group_, "failures");
    }
    file_.instant({*failures_, start.time}, "failure", name, {{"call", fmt::format("#{}", recorded.serial)}});
  }

  Track track_of(std::uint32_t thread) {
    const auto [entry, is_new] = threads_.try_emplace(thread);
    if (is_new) {
      entry->second = file_.add_track(group_, fmt::format("thread #{}", thread));
    }
    return entry->second;
  }

  EventFile& file_;
  Progress& progress_;
  const std::string suffix_;
  const std::uint64_t group_;
  std::unordered_map<std::uint32_t, Track> threads_;
  std::optional<Track> failures_;
  CallPrinter printer_;
  // Of the latest call.
  Details details_;
  Follower follower_;
  Queues queues_;
};

}  // namespace

std::string write_timeline(const Trace& trace, const std::filesystem::path& path) {
  Progress progress("exporting", count_calls(trace));
  EventFile file(path);
  Knowledge knowledge(trace, Exemptions("", ""));
  std::string first_damage;
  for (std::uint32_t process = 0; process < trace.processes().size(); ++process) {
    std::string damage = read_whole_part([&] { ProcessTimeline(file, knowledge, process, progress).write(); });
    if (first_damage.empty()) {
      first_damage = std::move(damage);
    }
  }
  file.finish();
  return first_damage;
}

}  // namespace clmimic::exporting
