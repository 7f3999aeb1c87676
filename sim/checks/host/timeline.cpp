#include "sim/checks/host/timeline.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "sim/runtime/core/queue.hpp"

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
};

Timelines& timelines = *new Timelines;

ContextId id_of(const Context& context) { return {&context.slot(), context.slot().generation}; }

bool is_known(const Stretch& stretch) { return stretch.last <= stretch.timeline->known; }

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
  std::ranges::sort(stretches, {}, [](const Stretch& stretch) { return std::pair(stretch.timeline, stretch.first); });
  join(stretches, 1);
  if (stretches.size() > most_stretches) {
    join(stretches, UINT64_MAX);
  }
}

Stretches joined(const Stretches& old, std::vector<Stretch> added) {
  if (old) {
    added.insert(added.end(), old->begin(), old->end());
  }
  tidy(added);
  return added.empty() ? nullptr : std::make_shared<const std::vector<Stretch>>(std::move(added));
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
  timeline.others = nullptr;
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

Position next_position(Timeline& timeline, Ordering ordering) {
  const Turn turn{&timeline, ++timeline.last};
  if (timeline.others && std::ranges::all_of(*timeline.others, [](const Stretch& other) { return is_known(other); })) {
    timeline.others = nullptr;
  }
  if (ordering == Ordering::after_all) {
    return {turn, turn.number - 1, timeline.others};
  }
  return {turn, timeline.barrier.follows, timeline.barrier.others};
}

void put_after(Position& position, std::span<const Position* const> earlier) {
  std::vector<Stretch> added;
  for (const Position* other : earlier) {
    const auto [timeline, number] = other->turn;
    added.insert(added.end(), {{timeline, 1, other->follows}, {timeline, number, number}});
    if (other->others) {
      added.insert(added.end(), other->others->begin(), other->others->end());
    }
  }
  Timeline& timeline = *position.turn.timeline;
  const bool had_all = position.others == timeline.others && position.follows + 1 == position.turn.number;
  position.others = joined(position.others, added);
  std::erase_if(added, [&](const Stretch& stretch) { return stretch.timeline == &timeline; });
  if (!added.empty()) {
    timeline.others = had_all ? position.others : joined(timeline.others, std::move(added));
  }
}

void make_barrier(const Position& position) {
  const auto [timeline, number] = position.turn;
  const bool follows_all = position.follows + 1 == number;
  timeline->barrier =
      follows_all ? Position{position.turn, number, position.others}
                  : Position{position.turn, position.follows, joined(position.others, {{timeline, number, number}})};
}

Position end_of(Timeline& timeline) { return {{&timeline, timeline.last}, timeline.last, timeline.others}; }

bool is_before(Turn earlier, const Position& later) {
  return (earlier.timeline == later.turn.timeline && earlier.number <= later.follows) ||
         (later.others && has(*later.others, earlier));
}

bool is_known_out_of_order(Turn turn) { return has(turn.timeline->known_later, turn); }

void learn_past(const Position& position) {
  learn(Stretch{position.turn.timeline, 1, position.follows});
  if (position.others) {
    for (const Stretch& stretch : *position.others) {
      learn(stretch);
    }
  }
}

void learn(const Position& position) {
  learn_past(position);
  learn(Stretch{position.turn.timeline, position.turn.number, position.turn.number});
}

}  // namespace clmimic::sim
