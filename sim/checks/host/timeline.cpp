#include "sim/checks/host/timeline.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "sim/runtime/core/command.hpp"

namespace clmimic::sim {
namespace {

constexpr std::size_t most_stretches = 64;
// Of those whose queues are gone, and whose commands the program may yet learn of.
constexpr std::size_t most_closed = 16;

using ContextId = std::pair<const HandleSlot*, std::uint32_t>;

struct Timelines {
  std::vector<Timeline*> all;
  // The oldest is first.
  std::deque<Timeline*> closed;
  std::vector<Timeline*> spare;
  std::map<ContextId, std::shared_ptr<Family>> families;
  // Room to work in, which is kept to spare allocations.
  std::vector<Stretch> gathered;
};

Timelines& timelines = *new Timelines;

ContextId id_of(const Context& context) { return {&context.slot(), context.slot().generation}; }

bool is_known(const Stretch& stretch) { return stretch.last <= stretch.timeline->known; }

bool follows_all(const Position& position) { return position.follows + 1 == position.turn.number; }

bool has(std::span<const Stretch> stretches, Turn turn) {
  return std::ranges::any_of(stretches, [&](const Stretch& stretch) {
    return stretch.timeline == turn.timeline && stretch.first <= turn.number && turn.number <= stretch.last;
  });
}

// Of one timeline's stretches, in order, it joins those that are at most `gap` apart.
void join(std::vector<Stretch>& stretches, std::uint64_t gap) {
  std::size_t kept = 0;
  for (const Stretch& next : stretches) {
    Stretch* last = kept == 0 ? nullptr : &stretches[kept - 1];
    if (last != nullptr && last->timeline == next.timeline && next.first - std::min(next.first, last->last) <= gap) {
      last->last = std::max(last->last, next.last);
    } else {
      stretches[kept++] = next;
    }
  }
  stretches.resize(kept);
}

void tidy(std::vector<Stretch>& stretches) {
  std::erase_if(stretches, [](const Stretch& stretch) { return is_known(stretch); });
  const auto key = [](const Stretch& stretch) { return std::pair(stretch.timeline, stretch.first); };
  if (!std::ranges::is_sorted(stretches, {}, key)) {
    std::ranges::sort(stretches, {}, key);
  }
  join(stretches, 1);
  if (stretches.size() > most_stretches) {
    join(stretches, UINT64_MAX);
  }
}

// Its own stretches and those that were gathered, less what it follows anyway.
void take_gathered(Position& position) {
  std::vector<Stretch>& gathered = timelines.gathered;
  for (const Stretch& stretch : position.others.all()) {
    gathered.push_back(stretch);
  }
  std::erase_if(gathered, [&](const Stretch& stretch) {
    return stretch.timeline == position.turn.timeline && stretch.last <= position.follows;
  });
  tidy(gathered);
  position.others = Stretches(gathered);
}

void gather(const Position& position) {
  std::vector<Stretch>& gathered = timelines.gathered;
  const auto [timeline, number] = position.turn;
  if (follows_all(position)) {
    gathered.push_back({timeline, 1, number});
  } else {
    gathered.insert(gathered.end(), {{timeline, 1, position.follows}, {timeline, number, number}});
  }
  for (const Stretch& stretch : position.others.all()) {
    gathered.push_back(stretch);
  }
}

void learn(const Stretch& stretch) {
  if (is_known(stretch)) {
    return;
  }
  Timeline& timeline = *stretch.timeline;
  timeline.last_flushed = std::max(timeline.last_flushed, stretch.last);
  std::vector<Stretch>& later = timeline.known_later;
  if (later.empty() && stretch.first <= timeline.known + 1) {
    timeline.known = stretch.last;
  } else {
    later.push_back(stretch);
    tidy(later);
    if (later.front().first <= timeline.known + 1) {
      timeline.known = later.front().last;
      later.erase(later.begin());
    }
  }
  if (timeline.known == timeline.last) {
    timeline.history.clear();
  }
}

void retire(Timeline& timeline) {
  learn(Stretch{&timeline, 1, timeline.last});
  std::erase(timeline.family->members, &timeline);
  if (timeline.family->members.empty()) {
    std::erase_if(timelines.families, [&](const auto& entry) { return entry.second == timeline.family; });
  }
  timelines.spare.push_back(&timeline);
}

}  // namespace

Timeline& open_timeline(const Queue& queue) {
  if (timelines.spare.empty()) {
    timelines.spare.push_back(timelines.all.emplace_back(new Timeline));
  }
  std::shared_ptr<Family>& family = timelines.families[id_of(queue.context())];
  family = family ? family : std::make_shared<Family>();
  Timeline& timeline = *family->members.emplace_back(timelines.spare.back());
  timelines.spare.pop_back();
  ++family->living;
  timeline.family = family;
  timeline.others = {};
  timeline.barrier = {};
  timeline.device = &queue.device().root();
  timeline.made_at = queue.made_at();
  return timeline;
}

void close_timeline(Timeline& timeline) {
  --timeline.family->living;
  if (timeline.known == timeline.last) {
    retire(timeline);
    return;
  }
  timelines.closed.push_back(&timeline);
  if (timelines.closed.size() > most_closed) {
    retire(*timelines.closed.front());
    timelines.closed.pop_front();
  }
}

std::span<Timeline* const> all_timelines() { return timelines.all; }

std::span<Timeline* const> timelines_of(const Context& context) {
  const auto family = timelines.families.find(id_of(context));
  return family == timelines.families.end() ? std::span<Timeline* const>() : family->second->members;
}

void take_next_position(Timeline& timeline, Ordering ordering, Position& position) {
  const std::uint64_t number = ++timeline.last;
  position.turn = {&timeline, number};
  if (!timeline.others.is_empty() &&
      std::ranges::all_of(timeline.others.all(), [](const Stretch& other) { return is_known(other); })) {
    timeline.others = {};
  }
  position.follows = ordering == Ordering::after_all ? number - 1 : timeline.barrier.follows;
  if (const Stretches& others = ordering == Ordering::after_all ? timeline.others : timeline.barrier.others;
      !others.is_empty()) {
    position.others = others;
  }
}

void put_after(Position& position, std::span<const Ref<Event>> wait_list) {
  timelines.gathered.clear();
  for (const Ref<Event>& event : wait_list) {
    const Position& other = event->command().order.position;
    if (other.turn.timeline != nullptr && !is_known(other.turn) && !is_before(other.turn, position)) {
      gather(other);
    }
  }
  if (timelines.gathered.empty()) {
    return;
  }
  Timeline& timeline = *position.turn.timeline;
  const bool had_all = position.others == timeline.others && follows_all(position);
  take_gathered(position);
  if (had_all) {
    timeline.others = position.others;
  } else if (std::ranges::any_of(timelines.gathered,
                                 [&](const Stretch& other) { return other.timeline != &timeline; })) {
    Position end = end_of(timeline);
    take_gathered(end);
    timeline.others = std::move(end.others);
  }
}

void make_barrier(const Position& position) {
  const auto [timeline, number] = position.turn;
  timeline->barrier = position;
  if (follows_all(position)) {
    timeline->barrier.follows = number;
  } else {
    timelines.gathered = {{timeline, number, number}};
    take_gathered(timeline->barrier);
  }
}

Position end_of(Timeline& timeline) { return {{&timeline, timeline.last}, timeline.last, timeline.others}; }

bool is_before(Turn earlier, const Position& later) {
  return (earlier.timeline == later.turn.timeline && earlier.number <= later.follows) ||
         has(later.others.all(), earlier);
}

bool is_known_out_of_order(Turn turn) { return has(turn.timeline->known_later, turn); }

void learn_past(const Position& position) {
  learn(Stretch{position.turn.timeline, 1, position.follows});
  for (const Stretch& stretch : position.others.all()) {
    learn(stretch);
  }
}

void learn(const Position& position) {
  const auto [timeline, number] = position.turn;
  if (follows_all(position) && position.others.is_empty()) {
    learn(Stretch{timeline, 1, number});
  } else {
    learn_past(position);
    learn(Stretch{timeline, number, number});
  }
}

}  // namespace clmimic::sim
