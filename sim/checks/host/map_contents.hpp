// What a map for reading held when it was made, less the bytes that a command has filled since. Programs pin memory
// with such a map, and then read other objects into it. Any thread may use this, but not under the StateLock.
#pragma once

#include <memory>

#include "sim/checks/host/snapshot.hpp"

namespace clmimic::sim {

class MapContents {
 public:
  MapContents() = default;
  MapContents(MapContents&&) = default;
  MapContents& operator=(MapContents&&) = delete;
  ~MapContents() { clear(); }

  // Only while it is empty.
  void keep(const Region& on_host, bool is_programs_memory);
  void clear() { withdraw(); }
  // It is empty afterwards.
  Snapshot::Verdict compare();

 private:
  std::unique_ptr<Snapshot> withdraw();

  Region on_host_;
  // Under the StateLock while it is here, since commands can find it.
  std::unique_ptr<Snapshot> snapshot_;
};

// Before a command writes to the host's memory. A read may leave junk there for a while, so no new copy is taken.
void forget_map_contents(const Region& on_host);

}  // namespace clmimic::sim
