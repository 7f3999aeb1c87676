// The memory that one launch may touch, by allocation.
#pragma once

#include <atomic>
#include <mutex>

#include "sim/engine/launch.hpp"
#include "sim/program/kernel_code.hpp"

namespace clmimic::sim {

class LaunchShadows;

struct MappedObject {
  // Where offset zero is: in the host's memory, or else `place` bytes into a group's local or a lane's private memory.
  char* data = nullptr;
  std::uint64_t place = 0;
  std::uint64_t address = 0;
  // The offsets that it holds. An SVM argument may point into the middle of its allocation.
  std::int64_t first = 0;
  std::int64_t end = 0;
  // Null is the only pointer that stays generic.
  AddressSpace space = AddressSpace::generic;
  // The offsets with memory behind them, for the accesses that are out of bounds.
  std::int64_t outer_first = 0;
  std::int64_t outer_end = 0;
  ShadowMemory* shadow = nullptr;

  [[nodiscard]] std::uint64_t size() const { return static_cast<std::uint64_t>(end - first); }
  [[nodiscard]] bool allows(std::int64_t offset, std::uint32_t bytes, bool writes) const {
    return offset >= first && offset <= end - bytes && (!writes || space != AddressSpace::constant);
  }
  [[nodiscard]] bool reaches(std::int64_t offset, bool writes) const {
    return offset >= outer_first && offset < outer_end && (!writes || space != AddressSpace::constant);
  }
};

class MemoryMap {
 public:
  MemoryMap(const KernelCode& code, const Launch& launch, bool looks_up_addresses);

  // A lane that is not active may hold any number, and gets the null allocation.
  [[nodiscard]] const MappedObject& operator[](std::uint32_t allocation) const {
    return allocation < objects_.size() ? objects_[allocation] : other_object(allocation);
  }

  // The allocation that holds an address, or else one that is close by, since pointers may stray and come back.
  [[nodiscard]] std::uint32_t find(std::uint64_t address) const;

  // The text up to the next zero byte, in global or constant memory.
  [[nodiscard]] std::optional<std::string_view> text_at(std::uint64_t address) const;

  // For an offset outside an argument. Null unless it falls in a neighbour, by Launch::buffer_spacing.
  [[nodiscard]] char* byte_of_neighbour(const MappedObject& object, std::int64_t offset) const;

  // How many allocations follow the kernel's own, once an address has led to one.
  [[nodiscard]] std::size_t other_objects() const { return others_.size(); }

  // They are then allocations too, numbered with shadow_allocation_bit.
  void add_shadows(const LaunchShadows& shadows) { shadows_ = &shadows; }
  [[nodiscard]] const LaunchShadows* shadows() const { return shadows_; }

  // Shadows take as much again.
  [[nodiscard]] std::uint32_t local_bytes() const { return static_cast<std::uint32_t>(local_.bytes); }
  [[nodiscard]] std::uint32_t private_bytes() const { return static_cast<std::uint32_t>(private_.bytes); }

 private:
  // Memory that the engine provides. Its objects are packed, but their addresses lie far apart.
  struct Window {
    std::uint64_t next_address;
    std::uint64_t bytes = 0;
  };

  struct Extent {
    std::uint64_t start;
    std::uint64_t end;
    std::uint32_t allocation;
  };

  struct Neighbour {
    const Allocation* allocation;
    std::uint64_t place;
  };

  MappedObject map(const MemoryObject& object, const Launch& launch);
  MappedObject map_argument(const MemoryObject& object, const Argument& argument);
  MappedObject carve(Window& window, AddressSpace space, std::uint64_t size, std::uint64_t alignment) const;
  [[nodiscard]] std::vector<Extent> index_addresses(std::size_t count) const;
  [[nodiscard]] const MappedObject& other_object(std::uint32_t allocation) const;
  void add_other_objects() const;
  void place_neighbours() const;

  const Launch& launch_;
  const LaunchShadows* shadows_ = nullptr;
  // The kernel's own.
  std::vector<MappedObject> objects_;
  std::vector<Extent> own_extents_;
  // A context may have very many buffers, so they are listed only when an address leads away from the kernel's own.
  mutable std::once_flag listing_;
  mutable std::atomic<bool> has_others_ = false;
  mutable std::vector<MappedObject> others_;
  mutable std::vector<Extent> all_extents_;
  mutable std::once_flag placing_;
  mutable std::vector<Neighbour> neighbours_;
  Window private_{first_global_address / 256};
  Window values_{first_global_address / 4};
  Window local_{first_global_address / 2};
};

}  // namespace clmimic::sim
