#include "recorder/watched_uses.hpp"

#include "icd/host_memory.hpp"
#include "recorder/completions.hpp"

namespace clmimic {

void record_host_changes(Serial serial, const std::vector<WatchedUse>& uses) {
  for (const WatchedUse& use : uses) {
    const Region& host = use.root->watch.region();
    const auto is_busy = [&](Range block) {
      const auto covers_block = [&](const auto& writers) { return writers.first.overlaps(block); };
      return std::ranges::any_of(use.root->writers, covers_block) ||
             is_being_downloaded(host.is_contiguous() ? Region::linear(host.start + block.offset, block.size) : host);
    };
    for (const Range changed : use.root->watch.look(use.range, is_busy)) {
      record_data(serial, Purpose::host_change, Recording::get().sink.store(host, changed, ChunkUse::unsteady),
                  use.object, changed.offset);
    }
  }
}

void begin_writing(std::vector<WatchedUse>& uses) {
  std::erase_if(uses, [](const WatchedUse& use) { return !use.writes; });
  for (WatchedUse& use : uses) {
    if (!std::exchange(use.is_under_way, true)) {
      ++use.root->writers[use.range];
    }
  }
}

void end_writing(WatchedUse& use) {
  if (std::exchange(use.is_under_way, false) && --use.root->writers[use.range] == 0) {
    use.root->writers.erase(use.range);
  }
}

void record_host_result(Serial serial, const WatchedUse& use) {
  const Region& host = use.root->watch.region();
  use.root->device_writes_here |= !use.root->watch.look(use.range).empty();
  if (use.root->device_writes_here && use.range.end() <= host.size() &&
      is_still_mapped(host.start, host.end() - host.start)) {
    record_data(serial, Purpose::host_result, Recording::get().sink.store(host, use.range, ChunkUse::unsteady),
                use.object, use.range.offset);
  }
}

}  // namespace clmimic
