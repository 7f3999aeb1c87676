#include "sim/runtime/api/memory_flags.hpp"

#include <bit>

#include "sim/runtime/api/arguments.hpp"

namespace clmimic::sim {
namespace {

constexpr cl_mem_flags host_access_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags host_pointer_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

}  // namespace

Status check_memory_flags(cl_mem_flags flags) {
  TRY(require(Rule::memory_flags_known, has_only(flags, kernel_access_flags | host_access_flags | host_pointer_flags)));
  return require(Rule::memory_flags_consistent,
                 std::popcount(flags & kernel_access_flags) <= 1 && std::popcount(flags & host_access_flags) <= 1 &&
                     ((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & host_pointer_flags) == CL_MEM_USE_HOST_PTR));
}

Status check_host_pointer(cl_mem_flags flags, const void* host_pointer) {
  if ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0) {
    return require(Rule::host_pointer_given, host_pointer != nullptr);
  }
  return require(Rule::host_pointer_wanted, host_pointer == nullptr);
}

// Only extensions that the simulator lacks define any.
Result<std::vector<cl_mem_properties>> checked_memory_properties(const cl_mem_properties* given) {
  const PropertyList properties(given);
  TRY(require(Rule::memory_property_known, properties.empty()));
  return properties.words();
}

Result<cl_mem_flags> derived_flags(cl_mem_flags flags, const Memory& parent) {
  TRY(check_memory_flags(flags));
  TRY(require(Rule::derived_flags_leave_host_pointer, (flags & host_pointer_flags) == 0));
  const cl_mem_flags inherited = parent.flags();
  const cl_mem_flags kernel_limit = inherited & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY);
  const cl_mem_flags host_limit = inherited & host_access_flags;
  TRY(require(Rule::derived_flags_within_parent,
              (kernel_limit == 0 || has_only(flags & kernel_access_flags, kernel_limit)) &&
                  (host_limit == 0 || has_only(flags & host_access_flags, host_limit | CL_MEM_HOST_NO_ACCESS))));
  flags &= ~host_pointer_flags;
  for (const cl_mem_flags group : {kernel_access_flags, host_access_flags, host_pointer_flags}) {
    flags |= (flags & group) == 0 ? inherited & group : 0;
  }
  return flags;
}

bool is_within_any_svm(const Context& context, const void* pointer, std::uint64_t size) {
  const auto svm = pointer == nullptr ? nullptr : context.find_svm(pointer);
  return svm == nullptr || size <= svm->size - svm->offset_of(pointer);
}

}  // namespace clmimic::sim
