// Between a chunk's mask and Highway's, whose vectors may be shorter than a chunk. Included once for each target.

#if defined(CLMIMIC_SIM_ENGINE_STEPS_MASKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CLMIMIC_SIM_ENGINE_STEPS_MASKS_INL
#undef CLMIMIC_SIM_ENGINE_STEPS_MASKS_INL
#else
#define CLMIMIC_SIM_ENGINE_STEPS_MASKS_INL
#endif

#include <hwy/highway.h>

#include "sim/program/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace clmimic::sim::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Part = hn::CappedTag<T, chunk_lanes>;

// For the part of a chunk that starts at lane `first`.
template <typename D>
HWY_INLINE auto part_of_mask(D part, unsigned mask, std::size_t first) {
  const std::uint64_t bits = mask >> first;
  return hn::LoadMaskBits(part, reinterpret_cast<const std::uint8_t*>(&bits));
}

// `test` gives Highway's mask for the part that starts at a lane.
template <typename D, typename Test>
HWY_INLINE unsigned lanes_where(D part, Test test) {
  unsigned mask = 0;
  for (std::size_t first = 0; first < chunk_lanes; first += hn::Lanes(part)) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(part, test(first), reinterpret_cast<std::uint8_t*>(&bits));
    mask |= static_cast<unsigned>(bits) << first;
  }
  return mask;
}

// Both are aligned chunks that no other thread uses.
template <typename T>
HWY_INLINE void copy_lanes(T* to, const T* from, unsigned mask) {
  const Part<T> part;
  for (std::size_t first = 0; first < chunk_lanes; first += hn::Lanes(part)) {
    const auto value = hn::Load(part, from + first);
    hn::Store(
        mask == all_lanes ? value : hn::IfThenElse(part_of_mask(part, mask, first), value, hn::Load(part, to + first)),
        part, to + first);
  }
}

template <typename T>
HWY_INLINE void fill_lanes(T* to, T value) {
  const Part<T> part;
  for (std::size_t first = 0; first < chunk_lanes; first += hn::Lanes(part)) {
    hn::Store(hn::Set(part, value), part, to + first);
  }
}

}  // namespace clmimic::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
