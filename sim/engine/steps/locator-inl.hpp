// Checks the bounds of a whole chunk at once, and finds the pattern in its addresses. Included once for each target.

#if defined(CLMIMIC_SIM_ENGINE_STEPS_LOCATOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CLMIMIC_SIM_ENGINE_STEPS_LOCATOR_INL
#undef CLMIMIC_SIM_ENGINE_STEPS_LOCATOR_INL
#else
#define CLMIMIC_SIM_ENGINE_STEPS_LOCATOR_INL
#endif

#include <algorithm>

#include "sim/engine/steps/addressing.hpp"
#include "sim/engine/steps/masks-inl.hpp"
#include "sim/engine/steps/pattern.hpp"

HWY_BEFORE_NAMESPACE();
namespace clmimic::sim::HWY_NAMESPACE {

struct Location {
  Pattern pattern;
  // Within the object: of lane zero, or what scattered offsets are counted from.
  std::int64_t offset = 0;
};

// Works in indices rather than bytes, so that the bounds are two 32-bit numbers.
class Locator {
 public:
  HWY_INLINE Locator(const Access& access, const Fragment& fragment, const MappedObject& object)
      : indices_(fragment.column(access.offset.index ? access.offset.index->slot : Slot{})) {
    // So that nothing below overflows.
    constexpr std::int64_t furthest = std::int64_t{1} << 60U;
    const std::int64_t base = uniform_offset(access.offset, fragment);
    if (!access.offset.index) {
      start_ = base;
      form_ = object.allows(base, access.bytes, access.writes) ? Form::uniform : Form::irregular;
      return;
    }
    if (base < -furthest || base > furthest || (access.writes && object.space == AddressSpace::constant)) {
      return;
    }
    const Term& index = *access.offset.index;
    const auto scale = static_cast<std::int64_t>(index.scale);
    const std::int64_t least = index.kind == Term::Kind::unsigned_narrow ? 0 : INT32_MIN + 1;
    const std::int64_t lowest = std::max(least, -divide_down(base - object.first, scale));
    const std::int64_t highest = std::min({std::int64_t{INT32_MAX - 1}, lowest + divide_down(widest_span, scale),
                                           divide_down(object.end - access.bytes - base, scale)});
    if (lowest <= highest) {
      form_ = index.kind == Term::Kind::wide ? Form::wide : Form::narrow;
      start_ = base + lowest * scale;
      scale_ = static_cast<std::uint32_t>(scale);
      lowest_ = static_cast<std::uint32_t>(lowest);
      span_ = static_cast<std::uint32_t>(highest - lowest);
      step_ = static_cast<std::uint32_t>(divide_down(access.bytes, scale));
      step_ = step_ * scale_ == access.bytes ? step_ : 0;
    }
  }

  HWY_INLINE Location locate(const ActiveChunk& chunk, LaneOffsets& offsets) const {
    if (form_ == Form::narrow) {
      return classify(indices_.in<std::uint32_t>(chunk), chunk.mask, offsets);
    }
    if (form_ != Form::wide) {
      return {form_ == Form::uniform ? Pattern::same : Pattern::irregular, start_};
    }
    const std::int64_t* wide = indices_.in<std::int64_t>(chunk);
    alignas(64) std::array<std::uint32_t, chunk_lanes> narrow;
#pragma omp simd
    for (std::size_t lane = 0; lane < chunk_lanes; ++lane) {
      const std::int64_t raised = wide[lane] < INT32_MIN ? INT32_MIN : wide[lane];
      narrow[lane] = static_cast<std::uint32_t>(raised > INT32_MAX ? INT32_MAX : raised);
    }
    return classify(narrow.data(), chunk.mask, offsets);
  }

  // Neighbouring chunks tend to have the same pattern, and to confirm it is much quicker than to find it. Calls
  // visit(chunk, offset) for as long as whole chunks do, and returns the first that does not.
  template <Pattern Expected, typename Visitor>
  HWY_INLINE const ActiveChunk* follow(const ActiveChunk* chunk, const ActiveChunk* end, Visitor visit) const {
    if (form_ == Form::narrow) {
      return follow<Expected, std::int32_t>(chunk, end, visit);
    }
    return form_ == Form::wide ? follow<Expected, std::int64_t>(chunk, end, visit) : chunk;
  }

 private:
  enum class Form : std::uint8_t { irregular, uniform, narrow, wide };

  // Offsets must fit in 32 bits, with room for those of a batch's groups in local memory.
  static constexpr std::int64_t widest_span = UINT32_MAX - (std::int64_t{1} << 28U);

  static HWY_INLINE std::int64_t divide_down(std::int64_t value, std::int64_t divisor) {
    if ((divisor & (divisor - 1)) == 0) {
      return value >> std::countr_zero(static_cast<std::uint64_t>(divisor));
    }
    return value / divisor - (value % divisor < 0 ? 1 : 0);
  }

  template <Pattern Expected, typename Index, typename Visitor>
  HWY_INLINE const ActiveChunk* follow(const ActiveChunk* chunk, const ActiveChunk* end, Visitor visit) const {
    const Part<Index> part;
    const Index step = Expected == Pattern::consecutive ? static_cast<Index>(step_) : 0;
    const std::uint64_t span = span_ - static_cast<std::uint64_t>(step) * (chunk_lanes - 1);
    const auto lowest = static_cast<std::uint64_t>(static_cast<std::int32_t>(lowest_));
    alignas(64) std::array<Index, chunk_lanes> rises;
    for (std::size_t lane = 0; lane < chunk_lanes; ++lane) {
      rises[lane] = static_cast<Index>(lane) * step;
    }
    for (; chunk != end && chunk->mask == all_lanes; ++chunk) {
      const ActiveChunk own = *chunk;
      const Index* indices = indices_.in<Index>(own);
      const auto differs = [&](std::size_t first) HWY_ATTR {
        return hn::Ne(hn::Load(part, indices + first), hn::Add(hn::Set(part, *indices), hn::Load(part, &rises[first])));
      };
      auto any_differs = differs(0);
      for (std::size_t first = hn::Lanes(part); first < chunk_lanes; first += hn::Lanes(part)) {
        any_differs = hn::Or(any_differs, differs(first));
      }
      const std::uint64_t from_lowest = static_cast<std::uint64_t>(*indices) - lowest;
      if (from_lowest > span || !hn::AllFalse(part, any_differs)) {
        break;
      }
      visit(own, start_ + static_cast<std::int64_t>(from_lowest * scale_));
    }
    return chunk;
  }

  HWY_INLINE Location classify(const std::uint32_t* indices, unsigned mask, LaneOffsets& offsets) const {
    const Part<std::uint32_t> part;
    const auto leader = static_cast<std::uint32_t>(std::countr_zero(mask));
    const auto all_follow = [&](std::uint32_t step) HWY_ATTR {
      const auto from = hn::Set(part, indices[leader] - leader * step);
      return (mask & ~lanes_where(part, [&](std::size_t first) HWY_ATTR {
                const auto rise = hn::Mul(hn::Iota(part, first), hn::Set(part, step));
                return hn::Eq(hn::Load(part, indices + first), hn::Add(from, rise));
              })) == 0;
    };
    const std::uint32_t of_leader = indices[leader] - lowest_;
    const std::uint64_t of_lane_zero = of_leader - leader * step_;
    if (step_ != 0 && of_lane_zero + (chunk_lanes - 1) * step_ <= span_ && all_follow(step_)) {
      return {Pattern::consecutive, start_ + static_cast<std::int64_t>(of_lane_zero * scale_)};
    }
    if (of_leader <= span_ && all_follow(0)) {
      return {Pattern::same, start_ + static_cast<std::int64_t>(std::uint64_t{of_leader} * scale_)};
    }
    const unsigned within = lanes_where(part, [&](std::size_t first) HWY_ATTR {
      const auto from_lowest = hn::Sub(hn::Load(part, indices + first), hn::Set(part, lowest_));
      const auto held = hn::Min(from_lowest, hn::Set(part, span_));
      const auto is_within = hn::Eq(held, from_lowest);
      hn::StoreU(hn::IfThenElseZero(is_within, hn::Mul(held, hn::Set(part, scale_))), part, offsets.data() + first);
      return is_within;
    });
    return {(mask & ~within) == 0 ? Pattern::scattered : Pattern::irregular, start_};
  }

  Column indices_;
  Form form_ = Form::irregular;
  // The offset of the lowest index that is within bounds.
  std::int64_t start_ = 0;
  std::uint32_t scale_ = 0;
  std::uint32_t lowest_ = 0;
  // From the lowest to the highest.
  std::uint32_t span_ = 0;
  // Between the indices of neighbouring lanes, where their bytes are consecutive. Zero if they can't be.
  std::uint32_t step_ = 0;
};

}  // namespace clmimic::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
