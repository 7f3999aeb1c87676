#include "replayer/export/timeline/schedule.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace clmimic::exporting {
namespace {

// Bounds the memory for a program that never waits. The older half is then drawn with what is known.
constexpr std::size_t max_weight = 1U << 17U;
// Between slices, so that no rounding in a reader makes neighbours overlap.
constexpr Nanoseconds gap = 2;
// For a command that nothing bounds.
constexpr Nanoseconds nominal_duration = 1000;

// Nothing shows that the estimated commands of an out-of-order queue overlapped, so they are drawn in turn.
std::vector<Activity*> previous_in_queue(const std::vector<Activity*>& batch) {
  std::vector<Activity*> previous;
  previous.reserve(batch.size());
  std::unordered_map<const Lanes*, Activity*> last;
  for (Activity* command : batch) {
    previous.push_back(command->measured ? nullptr : std::exchange(last[command->lanes.get()], command));
  }
  return previous;
}

}  // namespace

Track Lanes::claim(EventFile& file, Nanoseconds start, Nanoseconds end) {
  const auto busy = by_end_.lower_bound(start);
  if (busy == by_end_.begin()) {
    const std::string name = by_end_.empty() ? name_ : fmt::format("{}, lane {}", name_, by_end_.size() + 1);
    return by_end_.emplace(end, file.add_track(group_, name))->second;
  }
  auto lane = by_end_.extract(std::prev(busy));
  lane.key() = end;
  return by_end_.insert(std::move(lane))->second;
}

// A chain of commands would otherwise be destroyed by a recursion as deep as it is long.
Schedule::~Schedule() {
  for (const auto& [command, weight] : waiting_with_weights_) {
    command->after.clear();
  }
}

void Schedule::add(const std::shared_ptr<Activity>& command) {
  weight_ += waiting_with_weights_.emplace_back(command, 1 + command->after.size()).second;
  if (command->measured) {
    bound(command, command->measured->start);
  }
}

void Schedule::bound(const std::shared_ptr<Activity>& command, Nanoseconds time) {
  if (!command->is_placed && command->lanes) {
    due_.emplace(time, command);
  }
}

void Schedule::advance_to(Nanoseconds now) {
  while (!due_.empty() && (due_.begin()->first <= now || due_.size() > max_weight)) {
    place_due();
  }
  if (weight_ > max_weight) {
    place_oldest();
  }
  while (!waiting_with_weights_.empty() && waiting_with_weights_.front().first->is_placed) {
    weight_ -= waiting_with_weights_.front().second;
    waiting_with_weights_.pop_front();
  }
}

void Schedule::finish() {
  advance_to(Activity::never);
  while (!waiting_with_weights_.empty()) {
    place_oldest();
    advance_to(Activity::never);
  }
}

void Schedule::place_due() {
  const auto [first, last] = due_.equal_range(due_.begin()->first);
  std::vector<Activity*> batch;
  std::transform(first, last, std::back_inserter(batch), [](const auto& entry) { return entry.second.get(); });
  place(std::move(batch), first->first);
  due_.erase(first, last);
}

void Schedule::place_oldest() {
  std::vector<Activity*> batch;
  for (const auto& [command, weight] : waiting_with_weights_ | std::views::take(waiting_with_weights_.size() / 2 + 1)) {
    batch.push_back(command.get());
  }
  place(std::move(batch), Activity::never);
}

// Places the commands, and all that they come after.
void Schedule::place(std::vector<Activity*> unvisited, Nanoseconds deadline) {
  std::vector<Activity*> batch;
  while (!unvisited.empty()) {
    Activity* command = unvisited.back();
    unvisited.pop_back();
    if (!command->is_placed && command->lanes && !std::exchange(command->is_being_placed_, true)) {
      command->latest_end_ = deadline;
      batch.push_back(command);
      std::ranges::transform(command->after, std::back_inserter(unvisited),
                             [](const auto& each) { return each.get(); });
    }
  }
  std::ranges::sort(batch, {}, &Activity::serial);
  const std::vector<Activity*> previous = previous_in_queue(batch);

  const auto for_each_earlier = [&](std::size_t index, const auto& visit) {
    std::ranges::for_each(batch[index]->after, [&](const auto& earlier) { visit(*earlier); });
    if (previous[index] != nullptr) {
      visit(*previous[index]);
    }
  };
  for (std::size_t index = batch.size(); index-- > 0;) {
    const Activity& command = *batch[index];
    for_each_earlier(index, [&](Activity& earlier) {
      earlier.latest_end_ =
          std::min(earlier.latest_end_, command.measured ? command.measured->start - gap : command.latest_end_);
      earlier.chain_ = std::max(earlier.chain_, command.measured ? 1 : command.chain_ + 1);
    });
  }
  for (std::size_t index = 0; index < batch.size(); ++index) {
    Activity& command = *batch[index];
    Nanoseconds start = std::max(command.enqueued.time + gap, command.measured ? command.measured->start : 0);
    for_each_earlier(index, [&](const Activity& earlier) { start = std::max(start, earlier.placed.end + gap); });
    Nanoseconds duration = nominal_duration;
    if (command.measured) {
      duration = command.measured->end - command.measured->start;
    } else if (command.latest_end_ != Activity::never) {
      duration = (command.latest_end_ - start) / command.chain_;
    }
    command.placed = {start, start + std::max(duration, gap)};
    draw(command);
  }
}

void Schedule::draw(Activity& command) {
  std::string_view category = "command";
  if (command.measured) {
    command.details.emplace_back("timing", "measured by the driver");
  } else {
    category = "command,estimate";
    command.name += " (estimate)";
    command.details.emplace_back("timing", command.latest_end_ == Activity::never
                                               ? "estimate: it was not seen to end"
                                               : "estimate: between its enqueue and the first sign that it had ended");
  }
  command.is_placed = true;
  command.track = command.lanes->claim(file_, command.placed.start, command.placed.end);
  const Moment start{command.track, command.placed.start};
  file_.slice(start, command.placed.end - command.placed.start,
              command.has_failed ? fmt::format("{},failed", category) : category, command.name, command.details);
  file_.arrow(command.enqueued, start, "enqueue");
  for (const auto& awaited : command.after | std::views::take(command.listed)) {
    if (awaited->is_placed) {
      file_.arrow({awaited->track, awaited->placed.start}, start, "wait");
    }
  }
  // Its event may be kept for long.
  command.after = decltype(command.after)();
  command.details = Details();
}

}  // namespace clmimic::exporting
