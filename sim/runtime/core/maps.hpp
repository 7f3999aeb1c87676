// The parts of a memory object, or of an SVM allocation, that the program has mapped. Any thread may use this.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "icd/findings/call_stack.hpp"
#include "icd/region.hpp"
#include "sim/runtime/core/host_block.hpp"
#include "sim/runtime/core/region_index.hpp"

namespace clmimic::sim {

struct Mapping {
  [[nodiscard]] bool is_copy() const { return on_host.start != on_device.start; }

  // Both start at addresses, and have one shape. The program is given the start of the second.
  Region on_device;
  Region on_host;
  bool is_for_writing = false;
  // A map with no flags is neither.
  bool is_only_for_reading = false;
  CallStack mapped_at = CallStack::unknown;
  // What holds the copy, unless the program's own memory or an SVM allocation does.
  std::shared_ptr<HostBlock> staging = {};
  // Whether another map with the same pointer has ended since this one began.
  bool was_unmapped = false;
};

class Maps {
 public:
  void add(Mapping mapping);
  // The map that unmapping this pointer would end.
  [[nodiscard]] std::optional<Mapping> find(const void* pointer) const;
  void remove(const void* pointer);

  [[nodiscard]] std::vector<Mapping> list() const;
  // Where one for writing was made that has any of these bytes.
  [[nodiscard]] std::optional<CallStack> find_for_writing(const Region& on_device);
  // Room for a copy, with any contents.
  [[nodiscard]] std::shared_ptr<HostBlock> staging_for(std::size_t size, std::size_t alignment);

 private:
  using ByPointer = std::multimap<Word, Mapping>;

  [[nodiscard]] ByPointer::const_iterator choose(const void* pointer) const;

  // Under the StateLock.
  ByPointer mappings_;
  // Those of them that are for writing, by the device's bytes.
  RegionIndex<const Mapping*> for_writing_;
  // The last copy that was unmapped. Programs get away with using one on real drivers, and the next map can have it.
  std::shared_ptr<HostBlock> spare_;
};

}  // namespace clmimic::sim
