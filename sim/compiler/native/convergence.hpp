// Which blocks of a region have either the very lanes of an earlier block or none. They need no mask of their own, so
// a loop whose lanes all leave together is an ordinary loop.
#pragma once

#include "sim/program/control_flow.hpp"
#include "sim/program/region.hpp"

namespace clmimic::sim {

class Convergence {
 public:
  Convergence(const CodeRegion& region, const ControlFlow& flow);

  // The earliest block with the same lanes, which may be itself.
  [[nodiscard]] BlockId leader_of(BlockId block) const;
  [[nodiscard]] bool diverges(BlockId block) const;
  // Whether each edge to it that is not a back edge brings all its lanes.
  [[nodiscard]] bool is_entered_at_once(BlockId block) const;

 private:
  [[nodiscard]] BlockId leader_on_entry(BlockId block) const;

  const CodeRegion& region_;
  const ControlFlow& flow_;
  std::vector<BlockId> leaders_;
};

}  // namespace clmimic::sim
