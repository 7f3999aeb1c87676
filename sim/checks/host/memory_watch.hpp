#pragma once

#include <atomic>
#include <memory>

#include "icd/findings/call_stack.hpp"

namespace clmimic::sim {

class HostView;
class OpenMaps;

// What the checks know of a Storage or an SvmAllocation. It must go before the bytes do.
struct MemoryWatch {
  MemoryWatch() = default;
  MemoryWatch(const MemoryWatch&) = delete;
  MemoryWatch& operator=(const MemoryWatch&) = delete;
  ~MemoryWatch();

  // Null unless the program knows where the bytes are without a map. It is set before anything can use them.
  std::shared_ptr<HostView> view;
  // In its place, for an object that a hot loop made. It only tells other checks that the memory is an object's.
  std::shared_ptr<HostView> unwatched_view;
  // Owned. Null until the first map.
  std::atomic<OpenMaps*> maps = nullptr;
  // Open maps that it was not told of, through which the program may write to any of the bytes.
  std::atomic<std::uint32_t> unwatched_maps = 0;
  // For SVM. The second is set first.
  std::atomic<bool> is_freed = false;
  CallStack freed_at = CallStack::unknown;
};

}  // namespace clmimic::sim
