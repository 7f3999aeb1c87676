// The part of the `released` check that needs the order of commands: clSVMFree does not wait for them.
#pragma once

#include "sim/runtime/core/command.hpp"

namespace clmimic::sim {

// For a command that is not blocking, and has its position.
void note_svm_uses(const StateLock& lock, const Command& command);
void forget_svm_uses(const StateLock& lock, const Region& freed);
// For clSVMFree. Hold no lock.
void check_svm_is_idle(const Context& context, const void* pointer);

}  // namespace clmimic::sim
