// The last word on two accesses that no barrier of their group orders. Any thread may use it.
#pragma once

#include "sim/checks/kernel/handovers.hpp"
#include "sim/checks/kernel/race_shadow.hpp"
#include "sim/engine/observations.hpp"

namespace clmimic::sim {

// Numbers the work-items of a range, as race_cell.hpp says. Beyond 2^32, numbers repeat.
class ItemNumbers {
 public:
  explicit ItemNumbers(const Range& range);

  [[nodiscard]] unsigned local_id_bits() const { return local_id_bits_; }
  [[nodiscard]] std::uint32_t group_bits() const { return UINT32_MAX << local_id_bits_; }
  [[nodiscard]] std::uint32_t first_of_group(const Size3& id) const {
    return static_cast<std::uint32_t>((id[0] + groups_[0] * (id[1] + groups_[1] * id[2])) << local_id_bits_);
  }
  [[nodiscard]] WorkItem work_item(std::uint32_t number) const;

 private:
  const Range& range_;
  Size3 groups_{};
  unsigned local_id_bits_;
};

struct RaceJudge {
  // True if it was a race, which it then adds to the observations.
  bool consider(const Touch& touch, unsigned lane, std::uint64_t address, Cell earlier) const;

  const Job& job;
  const ItemNumbers& numbers;
  // Null unless the kernel has any.
  const Handovers* handovers;
  Observations& observations;
  bool is_global;
};

// Checks the touches in order, and leaves their marks. It is in race_detection.cpp.
void detect_races(std::span<const Touch> touches, const LaneOffsets* offsets, RaceShadow& shadow,
                  const RaceJudge& judge);

}  // namespace clmimic::sim
