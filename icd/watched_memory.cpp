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

Watch::Watch(WatchedMemory& all, const Region& region)
    : all_(all), region_(region), blocks_((region.size() + block_size - 1) / block_size) {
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

std::vector<Range> Watch::look(Range range) {
  std::vector<Range> changed;
  if (range.size == 0 || !is_still_mapped(region_.start, region_.end() - region_.start)) {
    return changed;
  }
  std::string scratch;
  for (Word block = range.offset / block_size; block < blocks_.size() && block * block_size < range.end(); ++block) {
    const Range bytes{block * block_size, std::min(block_size, region_.size() - block * block_size)};
    const Digest now = digest_of(packed_bytes(region_, bytes, scratch));
    if (std::exchange(blocks_[block], now) != now) {
      changed.push_back(bytes);
    }
  }
  return changed;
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
