// Where the lanes of an access are about to go, for the checks that watch memory.
#pragma once

#include "sim/engine/fragment.hpp"
#include "sim/engine/steps/pattern.hpp"

namespace clmimic::sim {

// Some lanes of one chunk, within the bounds of one object. The pattern is never irregular.
struct Place {
  [[nodiscard]] std::uint64_t offset_of(unsigned lane, std::uint32_t bytes) const {
    return pattern == Pattern::scattered ? (*offsets)[lane] : pattern == Pattern::consecutive ? lane * bytes : 0;
  }

  const MappedObject* object;
  // Within the object: of lane zero, or what `offsets` are counted from.
  std::int64_t offset;
  // For a scattered pattern.
  const LaneOffsets* offsets;
  std::uint32_t allocation;
  ChunkMask mask;
  std::uint16_t chunk;
  Pattern pattern;
};

// It leaves out private memory, and the lanes that are out of bounds.
class Places {
 public:
  Places(const Access& access, AccessPart part, const Fragment& fragment);

  [[nodiscard]] const Place* begin() const { return list.data(); }
  [[nodiscard]] const Place* end() const { return list.data() + count; }

  std::size_t count = 0;
  std::array<Place, max_lanes> list;
  alignas(64) std::array<LaneOffsets, max_chunks> offsets;
};

}  // namespace clmimic::sim
