#include "sim/checks/host/map_contents.hpp"

#include <atomic>

#include "icd/between_tests.hpp"
#include "sim/runtime/core/region_index.hpp"
#include "sim/runtime/core/state_lock.hpp"

namespace clmimic::sim {
namespace {

// Under the StateLock.
auto& snapshots = *new RegionIndex<Snapshot*>;
std::atomic<bool> has_snapshots = false;
const AtEndOfDriver forget_snapshots([] { snapshots = {}; });

}  // namespace

void MapContents::keep(const Region& on_host, bool is_programs_memory) {
  Snapshot taken(is_programs_memory);
  taken.renew(on_host);
  if (taken.is_empty()) {
    return;
  }
  on_host_ = on_host;
  snapshot_ = std::make_unique<Snapshot>(std::move(taken));
  const StateLock lock;
  snapshots.add(on_host, snapshot_.get());
  has_snapshots.store(true, std::memory_order_relaxed);
}

Snapshot::Verdict MapContents::compare() {
  const std::unique_ptr<Snapshot> snapshot = withdraw();
  return snapshot ? snapshot->compare(on_host_) : Snapshot::Verdict();
}

std::unique_ptr<Snapshot> MapContents::withdraw() {
  if (snapshot_) {
    const StateLock lock;
    snapshots.remove_if(on_host_, [&](const Snapshot* other) { return other == snapshot_.get(); });
    has_snapshots.store(!snapshots.is_empty(), std::memory_order_relaxed);
  }
  return std::move(snapshot_);
}

void forget_map_contents(const Region& on_host) {
  if (has_snapshots.load(std::memory_order_relaxed)) {
    const StateLock lock;
    snapshots.for_each_over(on_host, [&](Snapshot* snapshot) { snapshot->forget(on_host); });
  }
}

}  // namespace clmimic::sim
