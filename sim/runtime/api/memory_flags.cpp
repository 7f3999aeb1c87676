#include "sim/runtime/api/memory_flags.hpp"

#include <bit>

#include "sim/runtime/api/arguments.hpp"

namespace clmimic::sim {
namespace {

// The gap between the flags of OpenCL 1.0 and those of 1.2.
constexpr cl_mem_flags reserved_flag = CL_MEM_COPY_HOST_PTR << 1U;

bool has_all(cl_mem_flags flags, cl_mem_flags wanted) { return (flags & wanted) == wanted; }

}  // namespace

Status check_memory_flags(cl_mem_flags flags, cl_mem_flags others) {
  const auto vendors = static_cast<cl_mem_flags>(behaviours().unrestricted_size_flag);
  const cl_mem_flags known = kernel_access_flags | host_access_flags | host_pointer_flags | vendors | others;
  TRY(require(Rule::memory_flags_known, has_only(flags, known | reserved_flag)));
  TRY(require(Rule::reserved_memory_flag_clear, (flags & reserved_flag) == 0));
  TRY(require(Rule::kernel_access_single, std::popcount(flags & kernel_access_flags) <= 1));
  TRY(require(Rule::host_access_single, std::popcount(flags & host_access_flags) <= 1));
  TRY(require(Rule::used_pointer_not_allocated, !has_all(flags, CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)));
  return require(Rule::used_pointer_not_copied, !has_all(flags, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR));
}

cl_mem_flags with_implied_flags(cl_mem_flags flags) {
  const ImpliedFlag when = behaviours().implied_read_write_flag;
  const bool is_implied = (when == ImpliedFlag::without_flags && flags == 0) ||
                          (when == ImpliedFlag::without_kernel_access && (flags & kernel_access_flags) == 0);
  return is_implied ? flags | CL_MEM_READ_WRITE : flags;
}

std::uint64_t size_limit(cl_mem_flags flags, std::uint64_t limit) {
  return (flags & static_cast<cl_mem_flags>(behaviours().unrestricted_size_flag)) != 0 ? UINT64_MAX : limit;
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
  TRY(require(Rule::derived_flags_leave_host_pointer, (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) == 0));
  TRY(require(Rule::derived_flags_do_not_allocate, (flags & CL_MEM_ALLOC_HOST_PTR) == 0));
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
