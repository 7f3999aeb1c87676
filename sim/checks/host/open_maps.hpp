// The maps of one Storage or SvmAllocation that have run, and whose unmaps have not. Commands run in an order that the
// program allowed, so whatever meets a map here can meet it on a real driver. Any thread may use this, but not under
// the StateLock.
#pragma once

#include <mutex>
#include <optional>

#include "sim/checks/host/map_contents.hpp"
#include "sim/runtime/core/memory.hpp"
#include "sim/runtime/core/region_index.hpp"

namespace clmimic::sim {

// A map that forbids a use.
struct MapConflict {
  Region on_device;
  bool is_for_writing;
  CallStack mapped_at;
  // False if it is another object over the same bytes that is mapped.
  bool is_of_same_object;
  // Whether it forbids every access that the use could make, and not only those to its own bytes.
  bool is_total;
};

// The program's write through a pointer that a map gave it.
struct StrayWrite {
  // From the pointer.
  Word offset;
  CallStack mapped_at;
  // Unknown if it is still mapped, for reading.
  CallStack unmapped_at;
  bool is_after_unmap;
};

// A null object stands for the SVM allocation itself. `knows_all` is false while a map is open that it was not told of.
class OpenMaps {
 public:
  [[nodiscard]] bool is_idle() const { return is_idle_.load(std::memory_order_relaxed); }

  // Returns where another object's map for writing was made, if this is one too and they overlap.
  std::optional<CallStack> open(const Memory* object, const Mapping& mapping, bool knows_all);
  // For the call that unmaps, since the program may free the memory before the command runs.
  std::optional<StrayWrite> compare_before_unmap(const Memory* object, const Mapping& mapping);
  // False if it had no such map.
  bool close(const Memory* object, const Mapping& mapping, CallStack unmapped_at, bool knows_all);

  // Before a command or a map that uses any of the bytes.
  std::optional<StrayWrite> compare_unmapped();
  // Before a command, which may then write to the bytes.
  std::vector<MapConflict> conflicts_with(const Memory* object, const Region& bytes, bool writes);
  // Before a kernel may write to any of the bytes.
  void forget_contents();

 private:
  struct Map {
    [[nodiscard]] bool is_dead() const { return object != nullptr && !life.is_alive(); }
    [[nodiscard]] bool is(const Memory* other_object, const Mapping& other) const;

    // Only to be compared, as the program may release an object that is mapped.
    const Memory* object;
    const Memory* parent;
    const Memory* grandparent;
    WeakRef<Memory> life;
    Region on_device;
    Region on_host;
    bool is_for_writing;
    CallStack mapped_at;
    // Of a map for reading, for as long as nothing else has the right to change the bytes.
    MapContents contents;
  };

  struct EndedMap {
    Region on_host;
    CallStack mapped_at = CallStack::unknown;
    CallStack unmapped_at = CallStack::unknown;
    bool is_staged = false;
    std::weak_ptr<HostBlock> staging;
    Snapshot contents;
  };

  [[nodiscard]] std::size_t count() const { return reading_.size() + writing_.size(); }
  RegionIndex<Map>& maps_like(const Mapping& mapping) { return mapping.is_for_writing ? writing_ : reading_; }
  template <typename Visitor>
  void for_each_rival(const Region& on_device, bool writes, const Visitor& visit);
  void drop_maps_of_dead();
  void update_idleness() { is_idle_.store(count() == 0 && last_.contents.is_empty(), std::memory_order_relaxed); }

  std::atomic<bool> is_idle_ = true;
  std::mutex mutex_;
  // By the device's bytes.
  RegionIndex<Map> reading_;
  RegionIndex<Map> writing_;
  std::size_t uses_since_sweep_ = 0;
  // Its contents last until the next use.
  EndedMap last_;
};

}  // namespace clmimic::sim
