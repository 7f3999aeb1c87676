#include "replayer/script/order.hpp"

#include "icd/command_types.hpp"

namespace clmimic::script {
namespace {

// Together they allow 16,384 commands, or 256 MiB of transfers, with no wait.
constexpr Word greatest_weight = Word{256} << 20U;
constexpr Word weight_of_command = greatest_weight >> 14U;

}  // namespace

Point Order::admit(CallId call, const std::shared_ptr<Queue>& queue, std::vector<Point> awaited, Sequel sequel) {
  const std::uint64_t number = names_.id_of(queue.get()).number;
  Timeline& timeline = timelines_[number];
  timeline.queue = queue;
  const bool follows_all = queue->order.in_order || awaits_whole_queue(call, !awaited.empty());
  const std::uint64_t position = ++timeline.enqueued;
  const Point point{number, position, follows_all ? position : timeline.barrier.implies};
  if (!follows_all && timeline.barrier.position > timeline.barrier.implies) {
    awaited.push_back(timeline.barrier);
  }
  if (holds_back_later_commands(call)) {
    timeline.barrier = point;
  }
  std::erase_if(awaited, [&](const Point& other) {
    return is_known(other) || (other.queue == number && other.position <= point.implies);
  });
  if (!awaited.empty() || sequel.act) {
    weight_ += weight_of_command + sequel.bytes;
    timeline.pending.emplace_hint(timeline.pending.end(), position,
                                  Pending{draft_.serial, std::move(awaited), std::move(sequel)});
  }
  return point;
}

Point Order::end_of(const Queue* queue) const {
  const auto found = timelines_.find(names_.id_of(queue).number);
  return found == timelines_.end() ? Point{} : Point{found->first, found->second.enqueued, found->second.enqueued};
}

bool Order::is_known(const Point& point) const {
  const auto found = timelines_.find(point.queue);
  return found == timelines_.end() || point.position <= found->second.known;
}

void Order::learn(std::vector<Point> points, bool succeeded) {
  std::vector<Pending> ended;
  while (!points.empty()) {
    const Point point = points.back();
    points.pop_back();
    const auto found = timelines_.find(point.queue);
    if (found == timelines_.end()) {
      continue;
    }
    Timeline& timeline = found->second;
    const auto take = [&](auto entry) {
      std::ranges::copy(entry->second.after, std::back_inserter(points));
      ended.push_back(std::move(timeline.pending.extract(entry).mapped()));
    };
    timeline.known = std::max(timeline.known, point.implies);
    while (!timeline.pending.empty() && timeline.pending.begin()->first <= point.implies) {
      take(timeline.pending.begin());
    }
    if (const auto own = timeline.pending.find(point.position); own != timeline.pending.end()) {
      take(own);
    }
    if (timeline.pending.empty() && timeline.queue.expired()) {
      timelines_.erase(found);
    }
  }
  std::ranges::sort(ended, {}, &Pending::serial);
  for (Pending& command : ended) {
    weight_ -= weight_of_command + command.sequel.bytes;
    if (const auto act = std::exchange(command.sequel.act, nullptr)) {
      act(succeeded);
    }
  }
  stuck_weight_ = std::min(stuck_weight_, weight_);
}

std::optional<Point> Order::point_of(ObjectId event) const {
  const auto found = event.kind == ObjectKind::event ? events_.find(event.number) : events_.end();
  return found == events_.end() ? std::nullopt : std::optional(found->second);
}

void Order::forget(ObjectId object) {
  if (object.kind == ObjectKind::event) {
    events_.erase(object.number);
  } else if (const auto timeline = timelines_.find(object.number);
             object.kind == ObjectKind::queue && timeline != timelines_.end() && timeline->second.pending.empty()) {
    timelines_.erase(timeline);
  }
}

void Order::finish_all(bool spares_reads) {
  std::vector<ObjectId> busy;
  std::vector<Point> ends;
  for (const auto& [number, timeline] : timelines_) {
    const auto queue = timeline.queue.lock();
    if (!queue || queue->references == 0 || number == 0 || timeline.known == timeline.enqueued) {
      continue;
    }
    busy.push_back({ObjectKind::queue, number});
    const auto is_read = [](const auto& entry) { return entry.second.sequel.fills_host_memory; };
    if (!queue->order.outstanding().any_closed() && !(spares_reads && std::ranges::any_of(timeline.pending, is_read))) {
      ends.push_back({number, timeline.enqueued, timeline.enqueued});
    }
  }
  // One queue's work may wait for another's.
  for (const ObjectId queue : busy.size() > 1 ? busy : std::vector<ObjectId>{}) {
    draft_.add_call(CallId::clFlush, {object(queue)});
  }
  for (const Point& end : ends) {
    draft_.add_call(CallId::clFinish, {object({ObjectKind::queue, end.queue})});
  }
  learn(std::move(ends), true);
}

void Order::finish_if_full() {
  if (weight_ > greatest_weight + stuck_weight_) {
    finish_all();
    stuck_weight_ = weight_;
  }
}

}  // namespace clmimic::script
