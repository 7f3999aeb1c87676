// Shared virtual memory. Migrations only take their turn in the queue.

#include "sim/runtime/api/svm.hpp"

#include <bit>

#include "sim/checks/host/freed_svm.hpp"
#include "sim/checks/host/svm_uses.hpp"
#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/maps.hpp"
#include "sim/runtime/api/memory_flags.hpp"
#include "sim/runtime/api/tables.hpp"

namespace clmimic::sim {
namespace {

using std::size_t;
using FreeCallback = void (*)(cl_command_queue, cl_uint, void**, void*);

Status check_supported(const Queue& queue) { return require(Rule::svm_supported, queue.device().svm() != 0); }

// The pointer may also be to the program's own memory.
Result<Location> locate_anywhere(const Queue& queue, const void* pointer, size_t size) {
  TRY(check_supported(queue));
  Location location = TRY(locate_on_host(pointer, Region::linear(0, size)));
  location.svm = queue.context().find_svm(pointer);
  if (location.svm) {
    const Region offsets = Region::linear(location.svm->offset_of(pointer), size);
    TRY(require(Rule::svm_range_in_allocation, offsets.end() <= location.svm->size));
    location.overrun = measure_overrun(offsets, location.svm->size, "its SVM allocation");
    location.region.start = to_word(location.svm->device_data()) + offsets.start;
  } else {
    check_stray_svm_pointer(pointer);
  }
  return location;
}

Result<Location> locate_svm(const Queue& queue, const void* pointer, size_t size) {
  Location location = TRY(locate_anywhere(queue, pointer, size));
  const bool has_system_svm = (queue.device().svm() & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0;
  TRY(require(has_system_svm ? Rule::system_svm_pointer_allocated : Rule::svm_pointer_allocated,
              location.svm != nullptr));
  return location;
}

Result<void*> allocate(Context& context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  const bool is_fine_grained = (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
  const bool has_atomics = (flags & CL_MEM_SVM_ATOMICS) != 0;
  const cl_device_svm_capabilities needed =
      (is_fine_grained ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) |
      (has_atomics ? CL_DEVICE_SVM_ATOMICS : 0);
  TRY(check_memory_flags(flags, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS));
  TRY(require(Rule::svm_flags_not_for_buffers, (flags & (host_access_flags | host_pointer_flags)) == 0));
  TRY(require(Rule::svm_atomics_fine_grained, is_fine_grained || !has_atomics));
  TRY(require(Rule::svm_flags_supported,
              context.any_device([&](const Device& device) { return has_only(needed, device.svm()); })));
  TRY(require(Rule::buffer_not_empty, size != 0));
  TRY(require(Rule::buffer_within_max_allocation, !context.any_device([&](const Device& device) {
    return size > size_limit(flags, device.profile().number(CL_DEVICE_MAX_MEM_ALLOC_SIZE));
  })));
  const Number greatest = std::min<Number>(behaviours().greatest_svm_alignment, HostBlock::greatest_alignment);
  TRY(require(Rule::svm_alignment_valid, std::popcount(alignment) <= 1 && alignment <= greatest));
  return context.allocate_svm(flags | (allocates_unified_memory ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0), size, alignment);
}

Status free_now(Context& context, void* pointer) {
  check_svm_is_idle(context, pointer);
  context.free_svm(pointer, current_call_stack());
  return {};
}

Status enqueue_free(Queue& queue, cl_uint count, void** given, FreeCallback callback, void* user_data,
                    EventArguments events) {
  TRY(check_supported(queue));
  TRY(require(Rule::svm_free_list_matches_count, (count == 0) == (given == nullptr)));
  std::vector<void*> pointers(given, given == nullptr ? given : given + count);
  TRY(require(Rule::svm_free_not_empty, count != 0));
  TRY(require(Rule::svm_free_list_without_null, std::ranges::count(pointers, nullptr) == 0));
  return enqueue(queue, CL_COMMAND_SVM_FREE, events,
                 [&queue, callback, user_data, pointers, at = events.site.stack]() mutable {
                   if (callback != nullptr) {
                     lend(queue.handle());
                     callback(queue.handle(), pointers.size(), pointers.data(), user_data);
                   } else {
                     std::ranges::for_each(pointers, [&](void* pointer) { queue.context().free_svm(pointer, at); });
                   }
                   return Nanoseconds{0};
                 });
}

Status copy(Queue& queue, cl_bool is_blocking, void* target, const void* source, size_t size, EventArguments events) {
  Location from = TRY(locate_anywhere(queue, source, size));
  Location to = TRY(locate_anywhere(queue, target, size));
  TRY(require(Rule::transfer_not_empty, size != 0));
  return enqueue_copy(queue, CL_COMMAND_SVM_MEMCPY, std::move(from), std::move(to), events, is_blocking);
}

Status fill(Queue& queue, void* pointer, const void* pattern, size_t pattern_size, size_t size, EventArguments events) {
  Location to = TRY(locate_anywhere(queue, pointer, size));
  std::string bytes = TRY(checked_pattern(pattern, pattern_size, to_word(pointer), size));
  return enqueue_fill(queue, CL_COMMAND_SVM_MEMFILL, std::move(to), std::move(bytes), events);
}

Status map(Queue& queue, cl_bool is_blocking, cl_map_flags flags, void* pointer, size_t size, EventArguments events) {
  const Location mapped = TRY(locate_svm(queue, pointer, size));
  TRY(require(Rule::map_not_empty, size != 0));
  if (mapped.svm) {
    return enqueue_map(queue, CL_COMMAND_SVM_MAP, mapped, flags, events, is_blocking).status();
  }
  TRY(check_map_flags(flags));
  return enqueue(queue, CL_COMMAND_SVM_MAP, events, nullptr, is_blocking != CL_FALSE);
}

Status unmap(Queue& queue, void* pointer, EventArguments events) {
  return enqueue_svm_unmap(queue, TRY(locate_svm(queue, pointer, 0)), pointer, events);
}

Status migrate(Queue& queue, cl_uint count, const void** pointers, const size_t* sizes, cl_mem_migration_flags flags,
               EventArguments events) {
  TRY(check_supported(queue));
  TRY(require(Rule::migration_list_given, count != 0 && pointers != nullptr));
  for (cl_uint index = 0; index < count; ++index) {
    TRY(locate_svm(queue, pointers[index], sizes == nullptr ? 0 : sizes[index]));
  }
  TRY(check_migration_flags(flags));
  return enqueue(queue, CL_COMMAND_SVM_MIGRATE_MEM, events, nullptr);
}

}  // namespace

void add_svm_entries(cl_icd_dispatch& table) {
  table.clSVMAlloc = entry<allocate>;
  table.clSVMFree = entry<free_now>;
  table.clEnqueueSVMFree = entry<enqueue_free>;
  table.clEnqueueSVMMemcpy = entry<copy>;
  table.clEnqueueSVMMemFill = entry<fill>;
  table.clEnqueueSVMMap = entry<map>;
  table.clEnqueueSVMUnmap = entry<unmap>;
  table.clEnqueueSVMMigrateMem = entry<migrate>;
}

}  // namespace clmimic::sim
