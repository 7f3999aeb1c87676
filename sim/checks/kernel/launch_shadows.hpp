// The shadows of the memory that one launch may touch.
#pragma once

#include <deque>

#include "sim/checks/kernel/shadow_memory.hpp"
#include "sim/checks/kernel/shadowed_kernel.hpp"
#include "sim/engine/memory_map.hpp"

namespace clmimic::sim {

// As the launch begins. It also notes that a kernel has been given their memory.
ArgumentStates states_of_arguments(const Launch& launch);

// The shadow of a group's local memory follows that memory, and so does that of a lane's private memory.
class LaunchShadows {
 public:
  struct ShadowImage {
    // Its pixels are unsigned integers of the same size as the image's.
    ImageView view;
    std::uint32_t key = 0;
  };

  LaunchShadows(const ShadowedKernel& kernel, const Launch& launch, const MemoryMap& memory);

  [[nodiscard]] const ShadowedKernel& kernel() const { return kernel_; }

  // These are empty, with no data, for what has no shadow.
  [[nodiscard]] const MappedObject& of_allocation(std::uint32_t allocation) const {
    return allocation < objects_.size() ? objects_[allocation] : of_other_allocation(allocation);
  }
  [[nodiscard]] const ShadowImage& of_image(std::uint32_t argument) const;

 private:
  struct Other {
    std::once_flag mapping;
    MappedObject object;
  };

  [[nodiscard]] const MappedObject& of_other_allocation(std::uint32_t allocation) const;
  [[nodiscard]] MappedObject shadow_of(const MappedObject& object, std::uint64_t expected_use) const;
  [[nodiscard]] ShadowImage shadow_of(const ImageView& image, std::uint64_t expected_use) const;
  const ShadowMemory::Loan& borrow(ShadowMemory& memory, std::uint64_t expected_use) const;

  const ShadowedKernel& kernel_;
  const MemoryMap& memory_;
  std::vector<MappedObject> objects_;
  std::vector<ShadowImage> images_;
  // For what the kernel finds by its address.
  mutable std::once_flag listing_;
  mutable std::vector<Other> others_;
  mutable std::mutex loans_mutex_;
  mutable std::deque<ShadowMemory::Loan> loans_;
};

// The addresses of the first byte of an image and of the one after its last.
std::pair<const char*, const char*> bounds_of(const ImageView& image);

}  // namespace clmimic::sim
