// What passes between the engine and a region's machine code while it runs.
#pragma once

#include <bit>

#include "sim/program/region.hpp"

namespace clmimic::sim {

struct RegionObject {
  // Of its first byte: a host address, or a place in a group's local or a lane's private memory.
  std::uint64_t start = 0;
  // That byte's offset, and its address as the kernel sees it.
  std::int64_t first = 0;
  std::uint64_t address = 0;
  // By MemoryKind. Zero for what it is not.
  std::array<std::uint64_t, static_cast<std::size_t>(MemoryKind::count)> sizes{};
};

// An allocation's top bit names its shadow, and each object's shadow comes next to it. Null is the first.
constexpr std::uint32_t object_index_of(std::uint32_t allocation) { return std::rotl(allocation, 1); }

struct RegionCall {
  static constexpr std::size_t max_staged = 4 + max_access_elements;

  // A unit's lanes of one value, or a uniform one in the first lane.
  struct alignas(64) Staged {
    std::array<std::uint64_t, max_unit_lanes> room;
  };

  // Has the steps make an access for some lanes of the unit that starts at a chunk. Its operands, and then its results,
  // are in `staged` in their order, apart from the kernel's inputs.
  void (*interpret)(RegionCall& call, std::uint32_t access, std::uint32_t chunk, std::uint64_t lanes) noexcept;

  // It has room for whole units, as have the arrays of masks and offsets.
  char* frame;
  std::uint64_t chunk_bytes;
  // Of private memory, from a chunk's start.
  std::uint64_t private_offset;
  std::uint64_t chunks;
  const ChunkMask* active;
  // For each exit, `max_chunks` masks that start as zeros. A region with one exit leaves them so.
  ChunkMask* exits;
  const RegionObject* objects;
  std::uint64_t object_count;
  char* local_memory;
  // For each lane.
  const std::uint32_t* local_offsets;
  // The code sets it.
  std::uint64_t work;

  std::array<Staged, max_staged> staged;
};

// Returns a bit for each exit that some lane took.
using RegionFunction = std::uint32_t (*)(RegionCall* call);

}  // namespace clmimic::sim
