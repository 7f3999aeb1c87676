// Making buffers, and the calls that take any memory object.

#include <cstring>

#include "sim/checks/host/host_transfers.hpp"
#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/memory_flags.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/regions.hpp"
#include "sim/runtime/core/scheduler.hpp"

namespace clmimic::sim {
namespace {

Status check_not_for_queries(cl_mem_flags flags) {
  return require(Rule::buffer_flags_not_for_queries, (flags & CL_MEM_KERNEL_READ_AND_WRITE) == 0);
}

Result<Ref<Buffer>> create_buffer_with_properties(Context& context, const cl_mem_properties* properties,
                                                  cl_mem_flags flags, std::size_t size, void* host_pointer) {
  MemoryOrigin origin{with_implied_flags(flags), TRY(checked_memory_properties(properties))};
  TRY(check_memory_flags(flags));
  TRY(check_not_for_queries(flags));
  TRY(require(Rule::buffer_not_empty, size != 0));
  TRY(require(Rule::buffer_within_max_allocation,
              size <= size_limit(flags, context.greatest(CL_DEVICE_MAX_MEM_ALLOC_SIZE))));
  TRY(check_host_pointer(flags, host_pointer));
  TRY(require(Rule::buffer_within_svm_allocation, is_within_any_svm(context, host_pointer, size)));
  origin.storage = TRY(Storage::for_object(context, size, flags, used_host_pointer(flags, host_pointer)));
  if (copies_host_pointer(flags)) {
    check_not_read_early(host_pointer, size);
    origin.storage->prepare_for_overwriting();
    std::memmove(origin.storage->data(), host_pointer, size);
  }
  return make_object<Buffer>(context, size, std::move(origin));
}

Result<Ref<Buffer>> create_buffer(Context& context, cl_mem_flags flags, std::size_t size, void* host_pointer) {
  return create_buffer_with_properties(context, nullptr, flags, size, host_pointer);
}

Result<Ref<Buffer>> create_sub_buffer(Buffer& parent, cl_mem_flags flags, cl_buffer_create_type type,
                                      const void* description) {
  TRY(require(Rule::sub_buffer_not_nested, parent.parent() == nullptr));
  flags = TRY(derived_flags(flags, parent));
  TRY(check_not_for_queries(flags & ~parent.flags()));
  TRY(require(Rule::sub_buffer_region_given, type == CL_BUFFER_CREATE_TYPE_REGION && description != nullptr));
  const cl_buffer_region region = *static_cast<const cl_buffer_region*>(description);
  TRY(require(Rule::sub_buffer_not_empty, region.size != 0));
  TRY(require(Rule::sub_buffer_starts_in_range, region.origin < parent.size() || region.size == 0));
  const std::size_t end = region.origin + region.size;
  TRY(require(Rule::sub_buffer_in_range, end <= parent.size()));
  TRY(require(Rule::sub_buffer_end_does_not_wrap, end >= region.origin));
  TRY(require(Rule::sub_buffer_aligned,
              parent.context().any_device([&](const Device& device) { return device.aligns(region.origin); })));
  return make_object<Buffer>(parent.context(), region.size,
                             MemoryOrigin{.flags = flags, .parent = parent, .offset = region.origin});
}

void* reported_host_pointer(const Memory& memory) {
  const Memory* parent = memory.parent();
  if (memory.type() == CL_MEM_OBJECT_BUFFER && parent != nullptr && parent->used_memory() != nullptr &&
      behaviours().sub_buffer_host_pointer_moves_by_size) {
    return from_word<void*>(to_word(parent->used_memory()) + memory.size());
  }
  return memory.used_memory();
}

Result<Answer> memory_info(Memory& memory, cl_mem_info query) {
  switch (query) {
    case CL_MEM_TYPE:
      return Answer::of<cl_mem_object_type>(memory.type());
    case CL_MEM_FLAGS:
      return Answer::of<cl_mem_flags>(memory.flags());
    case CL_MEM_SIZE:
      return Answer::of<std::size_t>(memory.size());
    case CL_MEM_HOST_PTR:
      return Answer::of<void*>(reported_host_pointer(memory));
    case CL_MEM_MAP_COUNT:
      return Answer::of<cl_uint>(memory.map_count());
    case CL_MEM_REFERENCE_COUNT:
      return Answer::of<cl_uint>(memory.reference_count());
    case CL_MEM_CONTEXT:
      return Answer::of<cl_context>(memory.context().handle());
    case CL_MEM_ASSOCIATED_MEMOBJECT:
      return Answer::of<cl_mem>(handle_or_null(memory.parent()));
    case CL_MEM_OFFSET:
      return Answer::of<std::size_t>(memory.offset_in_parent());
    case CL_MEM_USES_SVM_POINTER:
      return Answer::of<cl_bool>(memory.type() == CL_MEM_OBJECT_BUFFER && memory.storage().svm() != nullptr);
    case CL_MEM_PROPERTIES:
      return Answer::list<cl_mem_properties>(memory.properties());
    default:
      return refuse(Rule::query_known);
  }
}

Status set_destructor_callback(Memory& memory, void (*callback)(cl_mem, void*), void* user_data) {
  TRY(require(Rule::callback_given, callback != nullptr));
  memory.destructor_callbacks().add(callback, user_data);
  return {};
}

// Under a seed, the program may now wait with no further call for a destructor callback that lagging work holds back.
Status release_memory(Memory& memory) {
  TRY(release_object(memory));
  if (!is_seeded() || memory.is_held_by_program()) {
    return {};
  }
  StateLock lock;
  bool has_callbacks = false;
  for (Memory* each = &memory; each != nullptr; each = each->parent()) {
    has_callbacks |= !each->destructor_callbacks().is_empty();
  }
  lock.unlock();
  if (has_callbacks) {
    run_lagging_work();
  }
  return {};
}

}  // namespace

void add_buffer_entries(cl_icd_dispatch& table) {
  table.clCreateBuffer = entry<create_buffer>;
  table.clCreateBufferWithProperties = entry<create_buffer_with_properties>;
  table.clCreateSubBuffer = entry<create_sub_buffer>;
  table.clRetainMemObject = entry<retain_object<Memory>>;
  table.clReleaseMemObject = entry<release_memory>;
  table.clGetMemObjectInfo = entry<memory_info>;
  table.clSetMemObjectDestructorCallback = entry<set_destructor_callback>;
}

}  // namespace clmimic::sim
