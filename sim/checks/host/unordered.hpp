// The `unordered` check. Each queue remembers what its commands touched, until the program has learnt of them.
#pragma once

#include "sim/runtime/core/command.hpp"

namespace clmimic::sim {

struct KernelTrace {
  std::string name;
  std::shared_ptr<const TouchedBytes> touched;
  // The size of the objects that it could touch, which bounds that of the sets.
  Word extent = 0;
};

// Whether another command could ever run alongside one of this queue's.
bool has_rivals(const StateLock& lock, const Queue& queue);

// For a command that starts.
void check_accesses(const StateLock& lock, const Command& command);
// For a kernel that has run. `reachable` are the whole objects that it could have touched.
void check_kernel(const StateLock& lock, const Command& command, const std::shared_ptr<const KernelTrace>& trace,
                  Accesses reachable);

// These addresses will be another object's.
void forget_touches(const StateLock& lock, const Region& bytes);

}  // namespace clmimic::sim
