// The `released` check for SVM. The latest allocations to be freed are remembered, and the smaller ones keep their
// memory meanwhile, so that no new allocation takes their addresses. Hold no lock.
#pragma once

#include "sim/runtime/core/context.hpp"

namespace clmimic::sim {

void note_svm_freed(const std::shared_ptr<const SvmAllocation>& svm, CallStack freed_at);

// These are for a pointer that is in no allocation of its context.
void check_stray_free(const void* pointer, CallStack freed_at);
void check_stray_svm_argument(const void* pointer, std::string_view kernel, std::string_view argument);
// For the current call, which takes the program's own memory too.
void check_stray_svm_pointer(const void* pointer);

}  // namespace clmimic::sim
