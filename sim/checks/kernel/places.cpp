#include "sim/checks/kernel/places.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/checks/kernel/places.cpp"
#include <hwy/foreach_target.h>

#include "sim/engine/steps/locator-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace clmimic::sim::HWY_NAMESPACE {
namespace {

void place_singly(const Access& access, const Fragment& fragment, const ActiveChunk& chunk, Places& places) {
  const std::int64_t base = uniform_offset(access.offset, fragment);
  for (unsigned rest = chunk.mask; rest != 0; rest &= rest - 1) {
    const auto lane = static_cast<unsigned>(std::countr_zero(rest));
    const std::uint32_t allocation = fragment.column(access.allocation).in<std::uint32_t>(chunk)[lane];
    const MappedObject& object = fragment.job().memory[allocation];
    const std::int64_t offset = lane_offset(access.offset, base, fragment, chunk, lane);
    if (object.space != AddressSpace::private_memory && object.allows(offset, access.bytes, access.writes)) {
      places.list[places.count++] = {&object,     offset,       nullptr, allocation, static_cast<ChunkMask>(1U << lane),
                                     chunk.index, Pattern::same};
    }
  }
}

void find_places(const Access& access, const Fragment& fragment, Places& places) {
  if (!access.allocation.is_uniform()) {
    for (const ActiveChunk& chunk : fragment.active()) {
      place_singly(access, fragment, chunk, places);
    }
    return;
  }
  const auto allocation = fragment.uniform<std::uint32_t>(access.allocation);
  const MappedObject& object = fragment.job().memory[allocation];
  if (object.space == AddressSpace::private_memory) {
    return;
  }
  const Locator locator(access, fragment, object);
  const ActiveChunk* const end = std::to_address(fragment.active().end());
  for (const ActiveChunk* next = fragment.active().data(); next != end;) {
    const ActiveChunk chunk = *next++;
    LaneOffsets& offsets = places.offsets[chunk.index];
    const auto [pattern, offset] = locator.locate(chunk, offsets);
    if (pattern == Pattern::irregular) {
      place_singly(access, fragment, chunk, places);
      continue;
    }
    places.list[places.count++] = {&object, offset, &offsets, allocation, chunk.mask, chunk.index, pattern};
    if (pattern == Pattern::consecutive) {
      next =
          locator.follow<Pattern::consecutive>(next, end, [&](const ActiveChunk& whole, std::int64_t start) HWY_ATTR {
            places.list[places.count++] = {
                &object, start, nullptr, allocation, all_lanes, whole.index, Pattern::consecutive};
          });
    }
  }
}

}  // namespace
}  // namespace clmimic::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clmimic::sim {

HWY_EXPORT(find_places);

Places::Places(const Access& access, AccessPart part, const Fragment& fragment) {
  HWY_DYNAMIC_DISPATCH(find_places)(access, fragment, *this);
  if (part.bytes == access.bytes) {
    return;
  }
  for (Place& place : std::span(list).first(count)) {
    place.offset += part.offset;
    if (place.pattern == Pattern::consecutive) {
      for (std::uint32_t lane = 0; lane < chunk_lanes; ++lane) {
        offsets[place.chunk][lane] = lane * access.bytes;
      }
      place.offsets = &offsets[place.chunk];
      place.pattern = Pattern::scattered;
    }
  }
}

}  // namespace clmimic::sim
#endif
