#include "icd/watched_memory.hpp"

#include <utility>

#include "icd/host_memory.hpp"

namespace clmimic {
namespace {

constexpr Word block_size = Word{64} << 10U;

}  // namespace

std::string_view packed_bytes(const Region& host, Range range, std::string& scratch) {
  if (host.is_contiguous()) {
    return {from_word<const char*>(host.start + range.offset), range.size};
  }
  scratch.clear();
  host.for_each_run(range.offset, range.size,
                    [&](Word address, Word, Word length) { scratch.append(from_word<const char*>(address), length); });
  return scratch;
}

Watch::Watch(WatchedMemory& all, const Region& region) : all_(all), region_(region) {
  for (Word offset = 0; offset < region.size(); offset += block_size) {
    blocks_.emplace_hint(blocks_.end(), offset, Digest{});
  }
  all_.by_start_.emplace(region_.start, this);
  all_.longest_ = std::max(all_.longest_, region_.end() - region_.start);
  look({0, region_.size()});
}

Watch::~Watch() {
  auto entry = all_.by_start_.lower_bound(region_.start);
  while (entry->second != this) {
    ++entry;
  }
  all_.by_start_.erase(entry);
}

Range Watch::range_of(Blocks::const_iterator block) const {
  const auto next = std::next(block);
  return {block->first, (next == blocks_.end() ? region_.size() : next->first) - block->first};
}

std::vector<Range> Watch::look(Range range, const std::function<bool(Range)>& is_busy) {
  std::vector<Range> changed;
  if (range.size == 0 || range.offset >= region_.size() ||
      !is_still_mapped(region_.start, region_.end() - region_.start)) {
    return changed;
  }
  std::string scratch;
  for (auto block = std::prev(blocks_.upper_bound(range.offset)); block != blocks_.end() && block->first < range.end();
       ++block) {
    const Range bytes = range_of(block);
    if (is_busy && is_busy(bytes)) {
      continue;
    }
    const Digest now = digest_of(packed_bytes(region_, bytes, scratch));
    if (std::exchange(block->second, now) != now) {
      changed.push_back(bytes);
    }
  }
  return changed;
}

void Watch::divide_at(Range part) {
  for (const Word edge : {part.offset, part.end()}) {
    if (edge >= region_.size() || blocks_.contains(edge)) {
      continue;
    }
    const auto first = std::prev(blocks_.upper_bound(edge));
    const Range whole = range_of(first);
    const bool had_changed = !look(whole).empty();
    first->second = blocks_[edge] = {};
    // A change that has not been reported yet stays to be found, in both halves.
    if (!had_changed) {
      look(whole);
    }
  }
}

void WatchedMemory::absorb(const Region& changed) {
  const Word earliest = changed.start - std::min(changed.start, longest_);
  for (auto entry = by_start_.lower_bound(earliest); entry != by_start_.end() && entry->first < changed.end();
       ++entry) {
    Watch& watch = *entry->second;
    const Region& region = watch.region();
    if (!region.overlaps(changed)) {
      continue;
    }
    const Word first = std::max(changed.start, region.start) - region.start;
    watch.look(region.is_contiguous() ? Range{first, changed.end() - region.start - first} : Range{0, region.size()});
  }
}

}  // namespace clmimic
