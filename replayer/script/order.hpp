// Which commands the program knows to have ended, by the order that the specification promises.
#pragma once

#include <map>

#include "replayer/model/model.hpp"
#include "replayer/script/names.hpp"

namespace clmimic::script {

// A command's place among those of its queue, from 1.
struct Point {
  std::uint64_t queue = 0;
  std::uint64_t position = 0;
  // Once it has ended, so have all the queue's commands up to this one.
  std::uint64_t implies = 0;
};

// What is left to do when a command is known to have ended.
struct Sequel {
  // It is told whether the wait succeeded, since results that come with an error are no reference.
  std::function<void(bool)> act = {};
  // The host memory that it keeps until then.
  Word bytes = 0;
  bool fills_host_memory = false;
};

class Order {
 public:
  Order(Draft& draft, const Names& names) : draft_(draft), names_(names) {}

  // `awaited` are the points of its wait list.
  Point admit(CallId call, const std::shared_ptr<Queue>& queue, std::vector<Point> awaited, Sequel sequel);
  // Stands for all that a queue has been given so far.
  [[nodiscard]] Point end_of(const Queue* queue) const;
  [[nodiscard]] bool is_known(const Point& point) const;
  [[nodiscard]] bool is_idle(const Queue* queue) const { return is_known(end_of(queue)); }

  // The step before has waited for these.
  void learn(std::vector<Point> points, bool succeeded);

  void note_event(ObjectId event, Point point) { events_[event.number] = point; }
  // Nothing for a user event.
  [[nodiscard]] std::optional<Point> point_of(ObjectId event) const;
  void forget(ObjectId object);

  // Adds a wait for every queue that has work and that no user event holds up. With `spares_reads`, those with a read
  // that the program has not waited for are left, for the simulator to report.
  void finish_all(bool spares_reads = false);
  // The same, if a program that does not wait has left too much to be kept.
  void finish_if_full();

 private:
  struct Pending {
    Serial serial = 0;
    std::vector<Point> after;
    Sequel sequel;
  };
  struct Timeline {
    std::weak_ptr<Queue> queue;
    std::uint64_t enqueued = 0;
    std::uint64_t known = 0;
    Point barrier;
    // Only the commands that have a wait list or a sequel.
    std::map<std::uint64_t, Pending> pending;
  };

  Draft& draft_;
  const Names& names_;
  // By the queue's number.
  std::map<std::uint64_t, Timeline> timelines_;
  std::unordered_map<std::uint64_t, Point> events_;
  // Of what is pending, in bytes, and how much of that no wait could clear.
  Word weight_ = 0;
  Word stuck_weight_ = 0;
};

}  // namespace clmimic::script
