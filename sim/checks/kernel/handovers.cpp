#include "sim/checks/kernel/handovers.hpp"

#include <algorithm>

namespace clmimic::sim {
namespace {

// These keep it under about 200 MB.
constexpr std::size_t most_releases = 1U << 22U;
constexpr std::size_t most_locations = 1U << 20U;
constexpr std::size_t most_items = 1U << 24U;
constexpr int longest_search = 64;

}  // namespace

void Handovers::Knowledge::add(std::uint32_t location, std::uint32_t release) {
  const auto is_its_place = [&](const Limit& limit) { return limit.location == location || limit.release == 0; };
  auto* limit = std::ranges::find_if(limits_, is_its_place);
  if (limit == limits_.end()) {
    limit = std::ranges::min_element(limits_, {}, &Limit::release);
    of_everywhere_ = std::max(of_everywhere_, std::exchange(limit->release, 0));
  }
  *limit = {location, std::max(limit->release, release)};
}

void Handovers::Knowledge::add(const Knowledge& other) {
  of_everywhere_ = std::max(of_everywhere_, other.of_everywhere_);
  for (const Limit& limit : other.limits_) {
    if (limit.release > of_everywhere_) {
      add(limit.location, limit.release);
    }
  }
}

bool Handovers::Knowledge::has(std::uint32_t location, std::uint32_t release) const {
  return release <= of_everywhere_ || std::ranges::any_of(limits_, [&](const Limit& limit) {
           return limit.location == location && release <= limit.release;
         });
}

Handovers::Observer& Handovers::item_in(Group& group, std::uint32_t item) const {
  const std::size_t local_id = item & ((1U << local_id_bits_) - 1);
  group.items.resize(std::max(group.items.size(), local_id + 1));
  return group.items[local_id];
}

void Handovers::Observer::acquire(std::uint32_t flags) {
  known = seen;
  if ((flags & group_scoped_fence) == 0) {
    known_of_other_groups = seen;
  }
}

void Handovers::pass_fence(std::uint32_t item, std::uint32_t flags, std::uint32_t time) {
  Observer& own = item_in(running_[item >> local_id_bits_], item);
  if ((flags & acquiring_fence) != 0) {
    own.acquire(flags);
  }
  if ((flags & releasing_fence) != 0) {
    own.release_fences.raise(flags, time);
  }
}

void Handovers::pass_barrier(std::uint32_t group, std::uint32_t flags) {
  if (const auto found = running_.find(group); found != running_.end()) {
    Group& met = found->second;
    met.acquire(flags);
    // What one of them has acquired from other groups, a barrier of any scope passes on.
    for (const Observer& member : met.items) {
      met.known_of_other_groups.add(member.known_of_other_groups);
    }
  }
}

void Handovers::pass_atomic(std::uint32_t item, std::uint64_t place, bool writes, MemoryTimes barriers) {
  has_given_up_ |= releases_.size() >= most_releases || locations_.size() >= most_locations || item >= most_items;
  if (has_given_up_) {
    return;
  }
  Location& location =
      locations_.try_emplace(place, Location{static_cast<std::uint32_t>(locations_.size()), {}}).first->second;
  Group& group = running_[item >> local_id_bits_];
  Observer& own = item_in(group, item);
  own.seen.add(location.carried);
  group.seen.add(location.carried);
  if (writes) {
    location.carried.add(own.known);
    location.carried.add(group.known);
    release(by_item_, item, own.release_fences, location);
    // A fence for other groups also carries what a barrier has ordered before it.
    if (own.release_fences.for_other_groups >= barriers.global) {
      barriers.for_other_groups = barriers.global;
    }
    release(by_group_, item >> local_id_bits_, barriers, location);
  }
}

void Handovers::release(std::vector<std::uint32_t>& latest, std::uint32_t owner, const MemoryTimes& times,
                        Location& location) {
  if (times == MemoryTimes{}) {
    return;
  }
  latest.resize(std::max<std::size_t>(latest.size(), owner + 1));
  const Release* previous = latest[owner] != 0 ? &releases_[latest[owner] - 1] : nullptr;
  if (previous == nullptr || previous->times != times || previous->location != location.number) {
    releases_.push_back({times, location.number, latest[owner]});
    latest[owner] = static_cast<std::uint32_t>(releases_.size());
    location.carried.add(location.number, latest[owner]);
  }
}

bool Handovers::has_released(const std::vector<std::uint32_t>& latest, std::uint32_t owner, std::uint32_t time,
                             std::uint32_t MemoryTimes::* memory, const Knowledge& knowledge) const {
  std::uint32_t number = owner < latest.size() ? latest[owner] : 0;
  for (int tried = 0; number != 0 && time < releases_[number - 1].times.*memory; ++tried) {
    if (knowledge.has(releases_[number - 1].location, number) || tried == longest_search) {
      return true;
    }
    number = releases_[number - 1].previous;
  }
  return false;
}

bool Handovers::orders(Cell earlier, std::uint32_t item, bool is_global) const {
  const auto found = running_.find(item >> local_id_bits_);
  if (has_given_up_ || found == running_.end()) {
    return has_given_up_;
  }
  const Group& group = found->second;
  const std::size_t local_id = item & ((1U << local_id_bits_) - 1);
  const Observer own = local_id < group.items.size() ? group.items[local_id] : Observer();
  const bool is_own_group =
      (earlier.item ^ item) >> local_id_bits_ == 0 && (earlier.stamp & Cell::by_several_groups) == 0;
  // An atomic comes after the fence that releases, and a cell that several have used names only one of them.
  if ((earlier.stamp & (Cell::was_updated | Cell::by_several_items | Cell::by_several_groups)) != 0) {
    return !(is_own_group ? own.known : group.seen).is_empty();
  }
  const auto known = is_own_group ? &Observer::known : &Observer::known_of_other_groups;
  const auto memory = !is_global     ? &MemoryTimes::local
                      : is_own_group ? &MemoryTimes::global
                                     : &MemoryTimes::for_other_groups;
  Knowledge knowledge = group.*known;
  knowledge.add(own.*known);
  return has_released(by_item_, earlier.item, earlier.time(), memory, knowledge) ||
         has_released(by_group_, earlier.item >> local_id_bits_, earlier.time(), memory, knowledge);
}

}  // namespace clmimic::sim
