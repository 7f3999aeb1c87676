// Decides what becomes of each call, once it is known which are needed.
//
// The commands that stay must keep the order that they had, no more and no less, or a rerun would find mistakes that
// the program did not make, or miss those that it did. On one in-order queue that takes only the waits. Otherwise a
// command that is not needed but carries order becomes a marker, for as long as some kept command may be unfinished.
#pragma once

#include <map>

#include "replayer/trim/dependency_log.hpp"

namespace clmimic::trim {

struct Fate {
  enum class Form : std::uint8_t { dropped, whole, marker, wait };

  Form form = Form::dropped;
  // A clFinish of the call's queue, or of its events' queue, comes after it or in its place.
  Node finishes = 0;
  // For each event in its list, whether that is still there.
  std::vector<bool> keeps_event;
  // Whether what the host changed before it matters, and whether all that led to its results is there.
  bool keeps_host_changes = true;
  bool keeps_results = true;
  Node node = 0;
};

class Fates {
 public:
  explicit Fates(DependencyLog& log);

  // It must be asked about every call, in order. The answer lasts until the next.
  const Fate& of(Serial serial);

 private:
  struct QueueState {
    Node last_kept = 0;
    Node flushed_to = 0;
    bool is_in_order = true;
  };

  void decide();
  void decide_command();
  void decide_unneeded_command();
  void decide_wait();
  void keep_if(bool is_kept) { fate_.form = is_kept ? Fate::Form::whole : fate_.form; }
  void note_complete(Node queue, Node command);
  [[nodiscard]] bool awaits_kept_event() const { return std::ranges::count(fate_.keeps_event, true) != 0; }
  [[nodiscard]] bool is_anything_unfinished() const { return keeps_user_events_ || !unfinished_.empty(); }

  DependencyLog& log_;
  bool has_one_order_ = true;
  bool keeps_user_events_ = false;
  // By call.
  std::vector<bool> has_inputs_;
  // By node.
  std::vector<bool> is_kept_;
  // The queues with kept commands that the program does not know to be complete.
  std::map<Node, QueueState> unfinished_;

  Entry entry_;
  Node node_ = 0;
  Fate fate_;
};

}  // namespace clmimic::trim
