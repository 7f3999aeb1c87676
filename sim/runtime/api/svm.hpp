#pragma once

namespace clmimic::sim {

// While this is set, clSVMAlloc makes unified shared memory. The host may touch that with no map, as it may
// fine-grained SVM, whether or not the device has any.
inline thread_local bool allocates_unified_memory = false;

}  // namespace clmimic::sim
