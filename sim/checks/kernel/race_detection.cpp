// Compares touches with the cells of their memory, a chunk at a time where its lanes have a cell each, side by side.

#include "sim/checks/kernel/race_judge.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/checks/kernel/race_detection.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clmimic::sim::HWY_NAMESPACE {
namespace {

using Page = RaceShadow::Page;

constexpr std::uint64_t page_bytes = RaceShadow::page_bytes;
constexpr std::uint64_t largest_cell = 32;

template <AccessKind Kind>
class Detector {
 public:
  HWY_INLINE Detector(const Touch& touch, RaceShadow& shadow, const RaceJudge& judge)
      : touch_(touch), shadow_(shadow), judge_(judge), view_(touch, judge.numbers.group_bits(), judge.is_global) {}

  HWY_INLINE void check(const LaneOffsets* offsets) const {
    if (touch_.pattern == Pattern::same) {
      // Any two lanes show all that there is to see.
      const unsigned first = std::countr_zero(touch_.mask);
      const unsigned last = std::bit_width(touch_.mask) - 1;
      check_lanes(1U << first | 1U << last, [&](unsigned /*lane*/) { return std::uint64_t{0}; });
    } else if (touch_.pattern == Pattern::scattered) {
      check_lanes(touch_.mask, [&own = offsets[touch_.offsets]](unsigned lane) { return own[lane]; });
    } else if (!check_row()) {
      check_lanes(touch_.mask, [&](unsigned lane) { return std::uint64_t{lane} * touch_.bytes; });
    }
  }

 private:
  static constexpr RaceShadow::Plane own_plane = Kind == AccessKind::write ? RaceShadow::writes : RaceShadow::shared;
  static constexpr bool leaves_mark = Kind != AccessKind::atomic_read;

  [[nodiscard]] HWY_INLINE unsigned shift_for(std::uint64_t address) const {
    return std::countr_zero(address | touch_.bytes | largest_cell);
  }

  // Whether any lane's cell in a plane is in conflict with it.
  template <RaceShadow::Plane Which>
  [[nodiscard]] HWY_INLINE bool row_conflicts(const Page& page, std::size_t first) const {
    if (page.planes[Which] == nullptr) {
      return false;
    }
    const std::uint32_t* items = page.planes[Which] + first;
    const std::uint32_t* stamps = items + page.cells();
    const Viewpoint view = view_;
    const std::uint32_t mask = touch_.mask;
    const std::uint32_t item = touch_.item;
    std::uint32_t conflicts = 0;
#pragma omp simd reduction(| : conflicts)
    for (std::uint32_t lane = 0; lane < chunk_lanes; ++lane) {
      const Cell cell{items[lane], stamps[lane]};
      conflicts |= (mask >> lane & 1U) & (Which == RaceShadow::writes ? view.is_unordered(cell, item + lane)
                                                                      : view.conflicts_with_shared(cell, item + lane));
    }
    return conflicts != 0;
  }

  HWY_INLINE void mark_row(Page& page, std::size_t first) const {
    std::uint32_t* items = shadow_.plane(page, own_plane) + first;
    std::uint32_t* stamps = items + page.cells();
    const Viewpoint view = view_;
    const std::uint32_t mask = touch_.mask;
    const std::uint32_t item = touch_.item;
    const std::uint32_t stamp = touch_.stamp;
#pragma omp simd
    for (std::uint32_t lane = 0; lane < chunk_lanes; ++lane) {
      const Cell cell{items[lane], stamps[lane]};
      const std::uint32_t is_idle = (mask >> lane & 1U) - 1;
      const std::uint32_t mark = Kind == AccessKind::write ? stamp : view.joined(cell, item + lane);
      items[lane] = (cell.item & is_idle) | ((item + lane) & ~is_idle);
      stamps[lane] = (cell.stamp & is_idle) | (mark & ~is_idle);
    }
  }

  // False, with nothing changed, unless the lanes have a cell each in one page, and none is in conflict.
  [[nodiscard]] HWY_INLINE bool check_row() const {
    Page& page = shadow_.open(touch_.address, shift_for(touch_.address));
    const std::size_t first = touch_.address % page_bytes >> page.shift;
    if (touch_.bytes != 1U << page.shift || first + chunk_lanes > page.cells() ||
        row_conflicts<RaceShadow::writes>(page, first) || row_conflicts<RaceShadow::shared>(page, first)) {
      return false;
    }
    if (leaves_mark) {
      mark_row(page, first);
    }
    return true;
  }

  // `is_known_race` keeps an access to several cells from counting more than once.
  HWY_INLINE void check_cell(Page& page, std::size_t index, unsigned lane, std::uint64_t address,
                             bool& is_known_race) const {
    const std::uint32_t item = touch_.item + lane;
    const std::size_t cells = page.cells();
    const auto cell_in = [&](const std::uint32_t* plane) { return Cell{plane[index], plane[cells + index]}; };
    if (const std::uint32_t* plane = page.planes[RaceShadow::writes];
        plane != nullptr && plane[cells + index] != 0 && view_.is_unordered(cell_in(plane), item) != 0) {
      is_known_race = is_known_race || judge_.consider(touch_, lane, address, cell_in(plane));
    }
    if (const std::uint32_t* plane = page.planes[RaceShadow::shared];
        plane != nullptr && view_.conflicts_with_shared(cell_in(plane), item) != 0) {
      is_known_race = is_known_race || judge_.consider(touch_, lane, address, cell_in(plane));
    }
    if (leaves_mark) {
      std::uint32_t* plane = shadow_.plane(page, own_plane);
      plane[cells + index] = Kind == AccessKind::write ? touch_.stamp : view_.joined(cell_in(plane), item);
      plane[index] = item;
    }
  }

  template <typename Offset>
  HWY_INLINE void check_lanes(unsigned lanes, Offset offset_of) const {
    for (; lanes != 0; lanes &= lanes - 1) {
      const auto lane = static_cast<unsigned>(std::countr_zero(lanes));
      const std::uint64_t start = touch_.address + offset_of(lane);
      const unsigned shift = shift_for(start);
      bool is_known_race = false;
      for (std::uint64_t address = start; address < start + touch_.bytes;) {
        Page& page = shadow_.open(address, shift);
        check_cell(page, address % page_bytes >> page.shift, lane, start, is_known_race);
        address += std::uint64_t{1} << page.shift;
      }
    }
  }

  const Touch touch_;
  RaceShadow& shadow_;
  const RaceJudge& judge_;
  const Viewpoint view_;
};

void check_touches(std::span<const Touch> touches, const LaneOffsets* offsets, RaceShadow& shadow,
                   const RaceJudge& judge) {
  for (const Touch& touch : touches) {
    if (touch.kind == AccessKind::write) {
      Detector<AccessKind::write>(touch, shadow, judge).check(offsets);
    } else if (touch.kind == AccessKind::atomic_read) {
      Detector<AccessKind::atomic_read>(touch, shadow, judge).check(offsets);
    } else {
      // The touch's stamp tells an update from a read.
      Detector<AccessKind::read>(touch, shadow, judge).check(offsets);
    }
  }
}

}  // namespace
}  // namespace clmimic::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clmimic::sim {

HWY_EXPORT(check_touches);

void detect_races(std::span<const Touch> touches, const LaneOffsets* offsets, RaceShadow& shadow,
                  const RaceJudge& judge) {
  HWY_DYNAMIC_DISPATCH(check_touches)(touches, offsets, shadow, judge);
}

}  // namespace clmimic::sim
#endif
