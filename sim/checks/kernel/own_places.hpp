// Proves, for one launch, that each work-item keeps to a place of its own in an object, as in `out[y * width + x]`.
// Most kernels write only so, and the race check then has nothing to watch.
#pragma once

#include "sim/checks/kernel/stretches.hpp"
#include "sim/engine/job.hpp"

namespace clmimic::sim {

// Where a value comes from. At most one of these is set.
struct Origin {
  const Input* input = nullptr;
  const Instruction* definition = nullptr;
  // For a parameter of a loop to which each round adds a value.
  BlockId loop = ControlFlow::no_loop;
  ValueId start = no_value;
  ValueId step = no_value;
};

class OwnPlaces {
 public:
  // It keeps a reference to the code.
  OwnPlaces(const KernelCode& code, const ControlFlow& flow, const Targets& targets);

  // For each of list_accesses: whether no other work-item can meet it.
  [[nodiscard]] std::vector<bool> prove(const Launch& launch, TargetSet aliased) const;

 private:
  // All the accesses that may reach one object, in one stretch if it is local. At least one writes.
  struct Family {
    TargetSet object = 0;
    bool is_local = false;
    std::vector<std::size_t> members = {};
  };

  // By value.
  std::vector<Origin> origins_;
  std::vector<ListedAccess> accesses_;
  std::vector<Family> families_;
  const KernelCode& code_;
};

}  // namespace clmimic::sim
