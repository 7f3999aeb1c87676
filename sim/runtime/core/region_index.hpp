#pragma once

#include <bit>
#include <map>
#include <utility>

#include "icd/region.hpp"

namespace clmimic::sim {

// Values by the addresses that their regions span, gaps included. Regions may overlap. An empty one spans a byte.
template <typename Value>
class RegionIndex {
 public:
  [[nodiscard]] bool is_empty() const { return entries_.empty(); }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  void add(const Region& region, Value value) {
    const Word end = end_of(region);
    entries_.emplace(Key(std::bit_width(end - region.start), region.start), Entry{end, std::move(value)});
  }

  // Of those that overlap the region.
  template <typename Predicate>
  void remove_if(const Region& region, const Predicate& is_removed) {
    const Word end = end_of(region);
    for (auto next = entries_.begin(); next != entries_.end();) {
      const Word width = next->first.first;
      const Word longest = UINT64_MAX >> (64 - width);
      next = entries_.lower_bound({width, region.start - std::min(region.start, longest)});
      while (next != entries_.end() && next->first < Key(width, end)) {
        next =
            next->second.end > region.start && is_removed(next->second.value) ? entries_.erase(next) : std::next(next);
      }
      next = entries_.lower_bound({width + 1, 0});
    }
  }

  template <typename Visitor>
  void for_each_over(const Region& region, const Visitor& visit) {
    remove_if(region, [&](Value& value) {
      visit(value);
      return false;
    });
  }

 private:
  // The number of bits in the span's length, and its start. Among spans of about one length, only those that start
  // nearby can reach an address.
  using Key = std::pair<Word, Word>;
  struct Entry {
    Word end;
    Value value;
  };

  static Word end_of(const Region& region) { return std::max(region.end(), region.start + 1); }

  std::multimap<Key, Entry> entries_;
};

}  // namespace clmimic::sim
