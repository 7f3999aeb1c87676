// The engine works on chunks of sixteen work-items, whatever the CPU's vectors hold.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clmimic::sim {

constexpr std::size_t chunk_lanes = 16;

// In a fragment.
constexpr std::uint32_t max_chunks = 32;
constexpr std::uint32_t max_lanes = max_chunks * chunk_lanes;

// A bit for each lane of a chunk.
using ChunkMask = std::uint16_t;
constexpr ChunkMask all_lanes = 0xffff;

}  // namespace clmimic::sim
