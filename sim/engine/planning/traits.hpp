// What a kernel can see of the order in which its work-items run. The less it can, the more freely they are packed.
#pragma once

#include "sim/program/control_flow.hpp"

namespace clmimic::sim {

struct KernelTraits {
  // The code must have no dead instructions.
  KernelTraits(const KernelCode& code, const ControlFlow& flow);

  bool has_barriers = false;
  // It has sub-group functions, so each wave must keep together.
  bool uses_waves = false;
  // With no barrier between, it reads memory that another work-item of the group may write. Running the whole group in
  // lock-step would make such a kernel work.
  bool may_race_locally = false;
  bool may_race_globally = false;
  // What its atomics leave or return may depend on which group comes first.
  bool depends_on_group_order = false;
  // Whether the work-items of a group, and the groups, all do the same, and nothing that counts them.
  bool has_identical_items = false;
  bool has_identical_groups = false;
  bool looks_up_addresses = false;
  bool has_loops = false;
  bool writes_images = false;
  // The headers of the loops that may go round until another work-item changes memory, in order.
  std::vector<BlockId> polling_loops;
};

}  // namespace clmimic::sim
