// A set of offsets, kept as ranges that neither touch nor overlap.
#pragma once

#include <algorithm>
#include <map>

#include "icd/watched_memory.hpp"

namespace clmimic::fallback {

class RangeSet {
 public:
  void add(Range range) {
    if (range.size == 0) {
      return;
    }
    Word start = range.offset;
    Word end = range.end();
    for (auto each = ends_.lower_bound(start); each != ends_.end() && each->second <= end; each = ends_.erase(each)) {
      start = std::min(start, each->second);
      end = std::max(end, each->first);
    }
    ends_.emplace(end, start);
  }

  void remove(Range range) {
    for (auto each = ends_.upper_bound(range.offset);
         range.size != 0 && each != ends_.end() && each->second < range.end();) {
      const auto [end, start] = *each;
      each = ends_.erase(each);
      if (start < range.offset) {
        ends_.emplace(range.offset, start);
      }
      if (end > range.end()) {
        ends_.emplace(end, range.end());
      }
    }
  }

  [[nodiscard]] bool overlaps(Range range) const {
    const auto first = ends_.upper_bound(range.offset);
    return range.size != 0 && first != ends_.end() && first->second < range.end();
  }

  // Calls visit(range) for each part of `within` that is in the set.
  template <typename Visitor>
  void for_each(Range within, const Visitor& visit) const {
    for (auto each = ends_.upper_bound(within.offset); each != ends_.end() && each->second < within.end(); ++each) {
      const Word start = std::max(each->second, within.offset);
      visit(Range{start, std::min(each->first, within.end()) - start});
    }
  }

 private:
  // From each range's end to its start.
  std::map<Word, Word> ends_;
};

}  // namespace clmimic::fallback
