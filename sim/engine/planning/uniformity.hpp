// Which values are the same in all the lanes that compute them together. Those are computed once.
#pragma once

#include <compare>

#include "sim/program/control_flow.hpp"

namespace clmimic::sim {

// What the lanes of a fragment have in common in one launch.
struct FragmentShape {
  std::array<bool, 3> has_one_group_id{};
  std::array<bool, 3> has_one_local_id{};

  [[nodiscard]] bool has_one_group() const { return has_one_group_id == std::array{true, true, true}; }
  [[nodiscard]] bool has_one_lane() const { return has_one_group() && has_one_local_id == has_one_group_id; }
  auto operator<=>(const FragmentShape&) const = default;
};

class Uniformity {
 public:
  Uniformity(const KernelCode& code, const ControlFlow& flow, const FragmentShape& shape);

  [[nodiscard]] bool varies(ValueId value) const { return varies_[value]; }
  // Whether lanes can come to a block by different edges, or at different times.
  [[nodiscard]] bool merges_lanes(BlockId block) const { return merges_lanes_[block]; }

 private:
  void spread(const KernelCode& code, const ControlFlow& flow, const FragmentShape& shape);
  void mark(ValueId value);

  std::vector<bool> varies_;
  std::vector<bool> merges_lanes_;
  bool has_changed_ = true;
};

}  // namespace clmimic::sim
