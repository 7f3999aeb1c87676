// The `leaks` check. It reports at exit, by itself. Objects need no hook, as their slots say who holds them.
#pragma once

#include "sim/runtime/core/memory.hpp"

namespace clmimic::sim {

// Must come before the first object.
void open_leak_check();

// For a test that is done with the driver. What is held now is never reported later.
void end_leak_check(bool reports);

// An allocation that goes with its context has still not been freed.
void note_svm_for_leaks(const SvmAllocation& svm);
void forget_svm_for_leaks(const SvmAllocation& svm);

// For an object's destructor.
void note_maps_for_leaks(Memory& memory) noexcept;

}  // namespace clmimic::sim
