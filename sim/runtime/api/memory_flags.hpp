// The rules that buffers, images and SVM share for what they are made with.
#pragma once

#include "sim/runtime/core/memory.hpp"

namespace clmimic::sim {

constexpr cl_mem_flags kernel_access_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;

Status check_memory_flags(cl_mem_flags flags);
Status check_host_pointer(cl_mem_flags flags, const void* host_pointer);
// Returns them as CL_MEM_PROPERTIES has them.
Result<std::vector<cl_mem_properties>> checked_memory_properties(const cl_mem_properties* given);

// The flags of an object that is made from `parent`, with those that it inherits.
Result<cl_mem_flags> derived_flags(cl_mem_flags flags, const Memory& parent);

// The program's memory, if the object is to live there.
inline void* used_host_pointer(cl_mem_flags flags, void* host_pointer) {
  return (flags & CL_MEM_USE_HOST_PTR) != 0 ? host_pointer : nullptr;
}

// Whether `size` bytes from `pointer` stay within its SVM allocation, if it is in one.
bool is_within_any_svm(const Context& context, const void* pointer, std::uint64_t size);

}  // namespace clmimic::sim
