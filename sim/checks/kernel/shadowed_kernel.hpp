// A kernel with shadows added, as ordinary operations and accesses, wherever a value can be uninitialised at all.
//
// It has the same blocks as the kernel, and the kernel's values keep their numbers. The `site` of an instruction that
// `is_shadow` indexes `places`. The address of a shadow allocation is all ones if its bytes are inverted, or else zero.
#pragma once

#include <memory>

#include "sim/checks/kernel/unset_taint.hpp"
#include "sim/program/control_flow.hpp"

namespace clmimic::sim {

// The `variant` of a check_set.
enum class UnsetUse : std::uint8_t { branch, loop_exit, address, coordinate, printed, store };

struct UnsetPlace {
  // Indexes the kernel's sites.
  std::uint32_t site = 0;
  UnsetUse use{};
  // From UnsetTaint::describe.
  std::string origins{};
};

struct ShadowedKernel {
  // Null if no value can be unset, and no store has anything to mark as set.
  static std::unique_ptr<const ShadowedKernel> make(const KernelCode& kernel, const ControlFlow& flow,
                                                    const Targets& targets, bool looks_up_addresses,
                                                    const ArgumentStates& arguments);

  KernelCode code;
  std::vector<UnsetPlace> places{};
  // Numbered as by UnsetTaint::memory_behind.
  std::vector<bool> has_shadow{};
};

}  // namespace clmimic::sim
