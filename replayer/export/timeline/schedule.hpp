// Decides when each command ran, and draws it.
//
// A command with no profiling times ran after its enqueue and the commands that it waits for, and before the host
// learnt of its end. So it is held until then, and shares that time evenly with the others in its chain.
#pragma once

#include <deque>
#include <limits>
#include <map>
#include <memory>
#include <optional>

#include "replayer/export/timeline/event_file.hpp"

namespace clmimic::exporting {

// A queue's tracks. It has more than one only if its commands overlap.
class Lanes {
 public:
  Lanes(std::uint64_t group, std::string name) : group_(group), name_(std::move(name)) {}

  Track claim(EventFile& file, Nanoseconds start, Nanoseconds end);

 private:
  std::uint64_t group_;
  std::string name_;
  std::multimap<Nanoseconds, Track> by_end_;
};

struct Interval {
  Nanoseconds start = 0;
  Nanoseconds end = 0;
};

// A command, or a user event, which is placed at the call that sets it.
struct Activity {
  static constexpr Nanoseconds never = std::numeric_limits<Nanoseconds>::max();

  std::uint64_t serial = 0;
  // Null for a user event.
  std::shared_ptr<Lanes> lanes;
  std::string name;
  Details details;
  bool has_failed = false;
  Moment enqueued;
  // On the host's clock.
  std::optional<Interval> measured;
  // All that it comes after. The first `listed` of them are its wait list.
  std::vector<std::shared_ptr<Activity>> after;
  std::size_t listed = 0;

  bool is_placed = false;
  Track track;
  Interval placed;

 private:
  friend class Schedule;
  bool is_being_placed_ = false;
  Nanoseconds latest_end_ = never;
  // The most estimated commands, with this one, that must run one after another by then.
  std::int64_t chain_ = 1;
};

class Schedule {
 public:
  explicit Schedule(EventFile& file) : file_(file) {}
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;
  ~Schedule();

  // In the order of the calls.
  void add(const std::shared_ptr<Activity>& command);
  // The host knew at `time` that the command had ended.
  void bound(const std::shared_ptr<Activity>& command, Nanoseconds time);
  // Draws what had ended by the time of the call that comes next.
  void advance_to(Nanoseconds now);
  void finish();

 private:
  void place_due();
  void place_oldest();
  void place(std::vector<Activity*> unvisited, Nanoseconds deadline);
  void draw(Activity& command);

  EventFile& file_;
  // Oldest first. Those behind the first may have been placed already.
  std::deque<std::pair<std::shared_ptr<Activity>, std::size_t>> waiting_with_weights_;
  std::size_t weight_ = 0;
  std::multimap<Nanoseconds, std::shared_ptr<Activity>> due_;
};

}  // namespace clmimic::exporting
