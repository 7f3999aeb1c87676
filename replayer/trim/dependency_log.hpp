// What each call of one process needs, kept in a temporary file because there may be many millions.
//
// An entry needs only earlier ones. So one pass from the end finds all that the required entries need.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "icd/file.hpp"
#include "traces/records.hpp"

namespace clmimic::trim {

// An entry's place in the log, from 1. Zero is none.
using Node = std::uint64_t;

// What a call is to the trimmed trace if nothing needs it.
enum class Part : std::uint8_t {
  // These two are no calls. One only gathers others, and one is a command's work on memory.
  junction,
  execution,

  plain,
  // It goes with its subject, as a release does with its object.
  companion,
  // These two have a context for their subject.
  queue,
  user_event,
  // These have a queue.
  command,
  barrier,
  flush,
  finish,
  // The program learns that the awaited commands are complete.
  wait,
};

struct Awaited {
  // The call that made the event, and its queue.
  Node event = 0;
  Node queue = 0;
};

struct Entry {
  Part part = Part::plain;
  Serial serial = 0;
  Node subject = 0;
  bool is_blocking = false;
  bool has_event = false;
  bool is_in_order = true;
  bool is_gated = false;
  std::vector<Node> needs;
  // In the order of the call's list.
  std::vector<Awaited> awaited;

  [[nodiscard]] bool is_call() const { return part > Part::execution; }
  // It keeps the memory.
  void reset(Part new_part, Serial of_call);
};

class DependencyLog {
 public:
  Node append(const Entry& entry);
  // One node that needs all of these.
  Node join(std::vector<Node> nodes);
  void require(Node node) { is_needed_[node] = node != 0; }

  // Ends the appending, and visits each needed entry from the last to the first.
  void find_needed(const std::function<void(const Entry&)>& visit);
  [[nodiscard]] bool is_needed(Node node) const { return is_needed_[node]; }
  [[nodiscard]] Node size() const { return is_needed_.size(); }

  // Goes through the entries from the first, after find_needed. Zero at the end.
  Node read_next(Entry& entry);

 private:
  void end_block();
  void load_block(std::size_t index);

  std::optional<File> file_;
  std::vector<Range> blocks_;
  RecordBuffer writing_;
  std::vector<bool> is_needed_{false};

  std::string block_;
  std::size_t next_block_ = 0;
  std::string_view unread_;
  Node last_read_ = 0;
};

}  // namespace clmimic::trim
