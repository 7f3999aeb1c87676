// The steps for whatever told the program that commands had ended.
//
// With one thread, a wait can't overlap the calls that let it end. So one that did overlap others is put off until the
// moment when it returned. Polls and callbacks become waits at the moment when they told the program.
#pragma once

#include "replayer/script/stage.hpp"

namespace clmimic::script {

class Waits {
 public:
  explicit Waits(Stage& stage) : stage_(stage) {}

  // For every call. True if it has written all the steps that the call needs.
  bool take(const RecordedCall& recorded);
  void hear_callbacks(const std::vector<BegunCallback>& callbacks);

  // For a blocking command that is issued as one that does not block. `event` has a reference for this to release.
  void put_off(const RecordedCall& recorded, NameRef event, Point point, Gates gates);

  // Issues the waits that never returned, if the process may have hung in them, and finishes the work that is left.
  void end(bool has_exited);

 private:
  struct Wait {
    // It has a reference to each.
    std::vector<NameRef> events = {};
    std::vector<Point> points = {};
    Gates gates = {};
    Serial serial = 0;
    std::optional<CallId> stands_for = {};
    std::optional<cl_int> status = {};
    bool never_returned = false;
  };

  void finish(const RecordedCall& recorded);
  void wait_for_events(const RecordedCall& recorded);
  void hear_poll(const RecordedCall& recorded);
  void set_callback(const RecordedCall& recorded);

  // Null unless the program holds it.
  [[nodiscard]] const Event* held_event(Word handle) const;
  void add_event(Wait& wait, const Event& event);
  void put_off(const RecordedCall& recorded, Wait wait);
  void complete(const Wait& wait);

  Stage& stage_;
  // By the call that set the callback.
  std::unordered_map<Serial, Wait> for_callbacks_;
  std::vector<Wait> unfinished_;
  // The event that a poll last found complete, and how many have found theirs incomplete since the last command.
  ObjectId last_polled_;
  std::uint64_t idle_polls_ = 0;
};

}  // namespace clmimic::script
