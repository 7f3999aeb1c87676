// Takes a model through one recorded process, a call at a time.
#pragma once

#include "replayer/model/model.hpp"
#include "replayer/recorded/plausibility.hpp"
#include "traces/call_reader.hpp"

namespace clmimic {

class FollowerListener {
 public:
  virtual ~FollowerListener() = default;
  // Each is called before the model changes.
  virtual void on_call(RecordedCall& recorded, const Digest& key, const Code& code) = 0;
  // `command.recorded` is filled in. Its thread is the one whose call made it run.
  virtual void on_execution(const Command& /*command*/) {}

  // These come after on_call for the same call, whose data is still whole. Only accepted commands are enqueued.
  virtual void on_enqueue(const RecordedCall& /*recorded*/, const Command& /*command*/) {}
  virtual void on_object(const RecordedCall& /*recorded*/, const Made& /*made*/) {}
};

class Follower {
 public:
  Follower(Knowledge& knowledge, std::uint32_t process) : model(knowledge), reader(knowledge.trace, process) {}

  // False at the end.
  bool step(FollowerListener& listener);

  Model model;
  CallReader reader;
  // Hears of everything just before the listener does.
  FollowerListener* observer = nullptr;

 private:
  void load_code(const RecordedCall& recorded);
  void learn_from_query(const RecordedCall& recorded);
  void create(RecordedCall& recorded, const Digest& key, FollowerListener& listener);
  void enqueue(RecordedCall& recorded, const Digest& key, FollowerListener& listener);
  void execute(Command& command, std::uint32_t thread, FollowerListener& listener);
  void add_object(const RecordedCall& recorded, Made made);

  Plausibility plausibility_{model};
  Code code_;
  std::vector<std::shared_ptr<const Origin>> uploads_;
  // A call may return an address that another thread frees while the call is in progress. The new object then takes
  // the address only when the call has ended.
  std::multimap<Serial, std::function<void()>> postponed_;
};

}  // namespace clmimic
