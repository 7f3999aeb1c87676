// The rules that buffers, images and SVM share for what they are made with.
#pragma once

#include "sim/runtime/core/memory.hpp"

namespace clmimic::sim {

constexpr cl_mem_flags kernel_access_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags host_access_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags host_pointer_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

// `others` are known too, and are the caller's to check.
Status check_memory_flags(cl_mem_flags flags, cl_mem_flags others = CL_MEM_KERNEL_READ_AND_WRITE);
// As CL_MEM_FLAGS has them.
cl_mem_flags with_implied_flags(cl_mem_flags flags);
// The most that an allocation with these flags may be, where a device's usual limit is `limit`.
std::uint64_t size_limit(cl_mem_flags flags, std::uint64_t limit);
Status check_host_pointer(cl_mem_flags flags, const void* host_pointer);
// Returns them as CL_MEM_PROPERTIES has them.
Result<std::vector<cl_mem_properties>> checked_memory_properties(const cl_mem_properties* given);

// The flags of an object that is made from `parent`, with those that it inherits.
Result<cl_mem_flags> derived_flags(cl_mem_flags flags, const Memory& parent);

// The program's memory, if the object is to live there.
inline void* used_host_pointer(cl_mem_flags flags, void* host_pointer) {
  return (flags & CL_MEM_USE_HOST_PTR) != 0 ? host_pointer : nullptr;
}

// Whether the object starts as a copy of the program's memory, and does not live there.
inline bool copies_host_pointer(cl_mem_flags flags) {
  return (flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) == CL_MEM_COPY_HOST_PTR;
}

// Whether `size` bytes from `pointer` stay within its SVM allocation, if it is in one.
bool is_within_any_svm(const Context& context, const void* pointer, std::uint64_t size);

}  // namespace clmimic::sim
