// Compares touches with the cells of their memory, a chunk at a time where its lanes have a cell each, side by side.

#include "sim/checks/kernel/race_judge.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/checks/kernel/race_detection.cpp"
#include <hwy/foreach_target.h>

#include "sim/engine/steps/masks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace clmimic::sim::HWY_NAMESPACE {
namespace {

using Page = RaceShadow::Page;

constexpr std::uint64_t page_bytes = RaceShadow::page_bytes;
constexpr std::uint64_t largest_cell = 32;

// The rules, for as many cells side by side as `D` has lanes.
template <typename D>
class Rules {
 public:
  using Vector = hn::Vec<D>;
  using Mask = hn::Mask<D>;

  struct Cells {
    Vector items;
    Vector stamps;
  };

  HWY_INLINE Rules(const Touch& touch, const RaceJudge& judge)
      : stamp_(all(touch.stamp)),
        barrier_time_(all(touch.barrier_time)),
        group_bits_(all(judge.numbers.group_bits())),
        conflicting_(all(kinds_in_conflict_with(touch.kind))),
        spans_groups_(has(all(judge.is_global ? 1 : 0), 1)) {}

  static HWY_INLINE Vector all(std::uint32_t value) { return hn::Set(D(), value); }
  static HWY_INLINE Cells load(const std::uint32_t* items, std::size_t cells) {
    return {hn::LoadU(D(), items), hn::LoadU(D(), items + cells)};
  }

  [[nodiscard]] HWY_INLINE Mask conflicts_with_writes(const Cells& cells, Vector items) const {
    return hn::And(has(cells.stamps, UINT32_MAX), are_unordered(cells, items));
  }
  [[nodiscard]] HWY_INLINE Mask conflicts_with_shared(const Cells& cells, Vector items) const {
    return hn::And(hn::Ne(hn::And(cells.stamps, conflicting_), all(0)), are_unordered(cells, items));
  }

  // The stamps that a read or an atomic leaves in shared cells.
  [[nodiscard]] HWY_INLINE Vector joined(const Cells& cells, Vector items) const {
    const Mask is_used = has(cells.stamps, UINT32_MAX);
    const Mask foreign = hn::And(is_used, are_foreign(cells, items));
    const Mask recent = hn::And(is_used, are_recent_in_group(cells, items));
    const Vector kinds = hn::And(cells.stamps, all(Cell::was_read | Cell::was_updated));
    const Vector several =
        hn::Or(hn::IfThenElseZero(foreign, all(Cell::by_several_groups)),
               hn::IfThenElseZero(hn::And(recent, are_others(cells, items)), all(Cell::by_several_items)));
    return hn::Or(hn::Or(stamp_, several), hn::IfThenElseZero(hn::Or(foreign, recent), kinds));
  }

 private:
  static constexpr std::uint32_t kinds_in_conflict_with(AccessKind kind) {
    return (kind == AccessKind::write || kind == AccessKind::atomic_update ? Cell::was_read : 0) |
           (kind == AccessKind::write || kind == AccessKind::read ? Cell::was_updated : 0);
  }

  static HWY_INLINE Mask has(Vector values, std::uint32_t bits) { return hn::Ne(hn::And(values, all(bits)), all(0)); }

  [[nodiscard]] HWY_INLINE Mask are_of_other_groups(const Cells& cells, Vector items) const {
    return hn::Ne(hn::And(hn::Xor(cells.items, items), group_bits_), all(0));
  }
  // In local memory, another group's cell is only a leftover.
  [[nodiscard]] HWY_INLINE Mask are_foreign(const Cells& cells, Vector items) const {
    return hn::And(spans_groups_,
                   hn::Or(are_of_other_groups(cells, items), has(cells.stamps, Cell::by_several_groups)));
  }
  [[nodiscard]] HWY_INLINE Mask are_recent_in_group(const Cells& cells, Vector items) const {
    const Vector times = hn::ShiftRight<Cell::time_shift>(cells.stamps);
    return hn::AndNot(are_of_other_groups(cells, items), hn::Eq(hn::Max(times, barrier_time_), times));
  }
  static HWY_INLINE Mask are_others(const Cells& cells, Vector items) {
    return hn::Or(hn::Ne(cells.items, items), has(cells.stamps, Cell::by_several_items));
  }
  [[nodiscard]] HWY_INLINE Mask are_unordered(const Cells& cells, Vector items) const {
    return hn::Or(are_foreign(cells, items), hn::And(are_recent_in_group(cells, items), are_others(cells, items)));
  }

  Vector stamp_;
  Vector barrier_time_;
  Vector group_bits_;
  Vector conflicting_;
  Mask spans_groups_;
};

template <AccessKind Kind>
class Detector {
 public:
  HWY_INLINE Detector(const Touch& touch, RaceShadow& shadow, const RaceJudge& judge)
      : touch_(touch), shadow_(shadow), judge_(judge) {}

  HWY_INLINE void check(const LaneOffsets* offsets) const {
    if (touch_.pattern == Pattern::consecutive) {
      check_rows();
    } else if (touch_.pattern == Pattern::scattered) {
      check_lanes(0, touch_.mask, offsets[touch_.offsets].data(), 0);
    } else {
      // Any two lanes show all that there is to see.
      check_lanes(0, 1U << std::countr_zero(touch_.mask) | std::bit_floor(touch_.mask), nullptr, 0);
    }
  }

 private:
  using Row = Part<std::uint32_t>;
  using Single = hn::CappedTag<std::uint32_t, 1>;

  static constexpr RaceShadow::Plane own_plane = Kind == AccessKind::write ? RaceShadow::writes : RaceShadow::shared;
  static constexpr bool leaves_mark = Kind != AccessKind::atomic_read;

  [[nodiscard]] HWY_INLINE unsigned shift_for(std::uint64_t address) const {
    return std::countr_zero(address | touch_.bytes | largest_cell);
  }

  [[nodiscard]] HWY_INLINE bool row_conflicts(const Rules<Row>& rules, const Page& page, std::size_t cell,
                                              std::uint32_t item) const {
    const std::uint32_t* writes = page.planes[RaceShadow::writes];
    const std::uint32_t* shared = page.planes[RaceShadow::shared];
    const unsigned lanes = lanes_where(Row(), [&](std::size_t first) HWY_ATTR {
      const auto items = hn::Iota(Row(), item + first);
      auto conflicts = hn::FirstN(Row(), 0);
      if (writes != nullptr) {
        conflicts = rules.conflicts_with_writes(rules.load(writes + cell + first, page.cells()), items);
      }
      if (shared != nullptr) {
        conflicts =
            hn::Or(conflicts, rules.conflicts_with_shared(rules.load(shared + cell + first, page.cells()), items));
      }
      return conflicts;
    });
    return (lanes & touch_.mask) != 0;
  }

  HWY_INLINE void mark_row(const Rules<Row>& rules, Page& page, std::size_t cell, std::uint32_t item) const {
    const Row row;
    const std::size_t count = page.cells();
    std::uint32_t* plane = shadow_.plane(page, own_plane) + cell;
    for (std::size_t first = 0; first < chunk_lanes; first += hn::Lanes(row)) {
      const auto old = rules.load(plane + first, count);
      const auto is_active = part_of_mask(row, touch_.mask, first);
      const auto items = hn::Iota(row, item + first);
      const auto stamps = Kind == AccessKind::write ? rules.all(touch_.stamp) : rules.joined(old, items);
      hn::StoreU(hn::IfThenElse(is_active, items, old.items), row, plane + first);
      hn::StoreU(hn::IfThenElse(is_active, stamps, old.stamps), row, plane + count + first);
    }
  }

  // A chunk goes as a whole if its lanes have a cell each in one page, and none is in conflict.
  HWY_INLINE void check_rows() const {
    const Rules<Row> rules(touch_, judge_);
    const unsigned shift = shift_for(touch_.address);
    for (std::uint32_t lane = 0; lane < touch_.chunks * chunk_lanes; lane += chunk_lanes) {
      const std::uint64_t address = touch_.address + std::uint64_t{lane} * touch_.bytes;
      Page& page = shadow_.open(address, shift);
      const std::size_t cell = address % page_bytes >> page.shift;
      if (touch_.bytes != 1U << page.shift || cell + chunk_lanes > page.cells() ||
          row_conflicts(rules, page, cell, touch_.item + lane)) [[unlikely]] {
        check_lanes(lane, touch_.mask, nullptr, touch_.bytes);
      } else if (leaves_mark) {
        mark_row(rules, page, cell, touch_.item + lane);
      }
    }
  }

  // `is_known_race` keeps an access to several cells from counting more than once.
  HWY_INLINE void check_cell(const Rules<Single>& rules, Page& page, std::size_t cell, std::uint32_t lane,
                             std::uint64_t address, bool& is_known_race) const {
    const std::uint32_t item = touch_.item + lane;
    const std::size_t count = page.cells();
    std::uint32_t stamp = touch_.stamp;
    for (const RaceShadow::Plane which : {RaceShadow::writes, RaceShadow::shared}) {
      const std::uint32_t* plane = page.planes[which];
      if (plane == nullptr || plane[count + cell] == 0) {
        continue;
      }
      const auto old = rules.load(plane + cell, count);
      const auto conflicts = which == RaceShadow::writes ? rules.conflicts_with_writes(old, rules.all(item))
                                                         : rules.conflicts_with_shared(old, rules.all(item));
      if (!hn::AllFalse(Single(), conflicts) && !is_known_race) [[unlikely]] {
        is_known_race = judge_.consider(touch_, lane, address, {plane[cell], plane[count + cell]});
      }
      if (which == RaceShadow::shared && own_plane == RaceShadow::shared) {
        stamp = hn::GetLane(rules.joined(old, rules.all(item)));
      }
    }
    if (leaves_mark) {
      std::uint32_t* plane = shadow_.plane(page, own_plane);
      plane[cell] = item;
      plane[count + cell] = stamp;
    }
  }

  // For the chunk that starts at lane `first`. With no offsets, the lanes are `step` bytes apart.
  HWY_NOINLINE void check_lanes(std::uint32_t first, unsigned lanes, const std::uint32_t* offsets,
                                std::uint64_t step) const {
    const Rules<Single> rules(touch_, judge_);
    for (; lanes != 0; lanes &= lanes - 1) {
      const std::uint32_t lane = first + std::countr_zero(lanes);
      const std::uint64_t start = touch_.address + (offsets != nullptr ? offsets[lane] : lane * step);
      const unsigned shift = shift_for(start);
      bool is_known_race = false;
      for (std::uint64_t address = start; address < start + touch_.bytes;) {
        Page& page = shadow_.open(address, shift);
        const std::uint64_t cell_bytes = std::uint64_t{1} << page.shift;
        check_cell(rules, page, address % page_bytes >> page.shift, lane, start, is_known_race);
        address += cell_bytes;
      }
    }
  }

  const Touch& touch_;
  RaceShadow& shadow_;
  const RaceJudge& judge_;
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
