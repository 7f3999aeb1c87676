#pragma once

#include "sim/program/kernel_code.hpp"

namespace clmimic::sim {

struct ListedAccess {
  [[nodiscard]] bool may_be_in(AddressSpace space) const {
    return instruction->space == space || instruction->space == AddressSpace::generic;
  }

  const Instruction* instruction;
  // Barriers for local memory part it from the accesses of every other stretch of the code.
  std::size_t stretch;
};

// The kernel's own accesses, without those of shadows, in the order of the code.
std::vector<ListedAccess> list_accesses(const KernelCode& code);

}  // namespace clmimic::sim
