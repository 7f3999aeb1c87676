// The device's side of a timeline: turns one process's calls into commands, their order, and what bounds their times.
#pragma once

#include <unordered_map>

#include "replayer/export/timeline/schedule.hpp"
#include "replayer/model/model.hpp"
#include "traces/call_reader.hpp"

namespace clmimic::exporting {

class Queues {
 public:
  // `group_name` heads the queues' tracks, once there are any.
  Queues(EventFile& file, Model& model, std::string group_name);
  Queues(const Queues&) = delete;
  Queues& operator=(const Queues&) = delete;
  ~Queues() { model_.objects.on_destruction = nullptr; }

  void learn_from_recorder(const Call& call);
  // For each of the program's calls, which ran on `track` during `interval`.
  void add_call(const RecordedCall& recorded, Track track, Interval interval);
  // After add_call, for a call that enqueued something. `arguments` are the call's, as text.
  void add_command(const RecordedCall& recorded, const Command& command, const Details& arguments);
  // For an object that is gone, and for a new one, which may lie where one did that the model lost sight of.
  void forget(const Object& object);
  void finish() { schedule_.finish(); }

 private:
  struct QueueState {
    std::shared_ptr<Lanes> lanes;
    // What clFinish would wait for, and what all later commands wait for.
    std::vector<std::shared_ptr<Activity>> outstanding;
    std::shared_ptr<Activity> barrier;
    std::size_t prune_at = 0;
  };

  QueueState& state_of(const Queue& queue, std::string_view label);
  std::shared_ptr<Activity> activity_of(Word event);
  void order(QueueState& queue, const Call& call, bool is_in_order, const std::shared_ptr<Activity>& command);
  std::optional<Interval> measure(const RecordedCall& recorded, const Queue& queue);

  EventFile& file_;
  Model& model_;
  std::string group_name_;
  std::uint64_t group_ = 0;
  Track call_track_;
  Interval call_;

  std::unordered_map<const Object*, QueueState> queues_;
  std::unordered_map<const Object*, std::shared_ptr<Activity>> events_;
  std::unordered_map<Word, std::string> device_names_;
  // What to add to a device's clock, modulo 2^64, to get the host's.
  std::unordered_map<Word, std::uint64_t> clock_offsets_;
  Schedule schedule_;
};

}  // namespace clmimic::exporting
