#include "sim/runtime/api/maps.hpp"

#include "sim/checks/host/command_watch.hpp"
#include "sim/checks/host/unset_reads.hpp"
#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/core/regions.hpp"
#include "sim/runtime/takeover/impositions.hpp"

namespace clmimic::sim {
namespace {

constexpr cl_map_flags writing_flags = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION;

Maps& maps_of(const Location& location) { return location.memory ? location.memory->maps() : location.svm->maps; }

std::atomic<cl_uint>& count_of_maps(Memory& memory) {
  const bool is_sub_buffer = memory.type() == CL_MEM_OBJECT_BUFFER && memory.parent() != nullptr;
  return (is_sub_buffer && behaviours().sub_buffer_maps_count_for_parent ? *memory.parent() : memory).map_count();
}

Status check_access(Memory& memory, const Region& region, cl_map_flags flags) {
  TRY((flags & CL_MAP_READ) != 0 ? check_host_may_read(memory) : Status());
  TRY((flags & CL_MAP_WRITE) != 0 ? check_host_may_write(memory) : Status());
  TRY((flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0 ? check_host_may_write(memory, Rule::host_may_invalidate)
                                                    : Status());
  if (const auto rival = (flags & writing_flags) == 0 ? std::nullopt : memory.maps().find_for_writing(region)) {
    report_overlapping_maps(memory, *rival, current_call_stack());
    return refuse(Rule::maps_for_writing_apart);
  }
  return {};
}

Mapping place_on_host(const Location& mapped, cl_map_flags flags, CallStack mapped_at) {
  const Region& region = mapped.region;
  Mapping mapping{without_overrun(region, mapped.overrun), region, (flags & writing_flags) != 0, flags == CL_MAP_READ,
                  mapped_at};
  if (mapped.svm) {
    mapping.on_host.start += mapped.svm->address() - to_word(mapped.svm->device_data());
  } else if (const void* used = mapped.memory->used_memory()) {
    mapping.on_host.start += to_word(used) - to_word(mapped.memory->data());
  } else if (behaviours().maps_are_copies || mapped.overrun != 0) {
    mapping.staging = mapped.memory->maps().staging_for(region.size(), mapped.memory->context().base_alignment());
    mapping.on_host = packed(region, to_word(mapping.staging->data()));
  }
  mapping.on_host = without_overrun(mapping.on_host, mapped.overrun);
  return mapping;
}

// Both a map and its unmap may change the host's side, or take it away.
std::array<CommandAccess, 2> accesses_of(const Location& owner, const Mapping& mapping) {
  return {{{mapping.on_device, owner.memory.get(), owner.svm.get(), mapping.is_for_writing},
           {.region = mapping.on_host, .writes = true}}};
}

// A program that maps a great deal may well touch only a little of it.
Word expected_writes(const Mapping& mapping) {
  constexpr Word most = 64U << 20U;
  return mapping.is_for_writing ? std::min(mapping.on_device.size(), most) : 0;
}

// `owner` keeps the bytes alive.
Status end_map(Queue& queue, cl_command_type type, const Location& owner, const Mapping& mapping,
               const EventArguments& events) {
  TRY(require(Rule::pointer_unmapped_once, !mapping.was_unmapped));
  const bool goes_back = mapping.is_copy() && mapping.is_for_writing;
  const Nanoseconds time = goes_back ? queue.device().time_to_reach_host(mapping.on_host.size()) : 0;
  check_before_unmap(owner, mapping);
  auto work = [owner, mapping, goes_back, time,
               origin = CommandOrigin{type, events.site.stack}]() -> Result<Nanoseconds> {
    const CommandWatch watch(origin);
    if (goes_back) {
      TRY(watch.check_copy_back(owner, mapping));
      copy_region(mapping.on_host, mapping.on_device);
    }
    watch.end_unmap(owner, mapping);
    return time;
  };
  TRY(enqueue(queue, type, events, std::move(work), false, accesses_of(owner, mapping)));
  maps_of(owner).remove(from_word<const void*>(mapping.on_host.start));
  return {};
}

}  // namespace

Status check_map_flags(cl_map_flags flags) {
  TRY(require(Rule::map_flags_known, has_only(flags, CL_MAP_READ | writing_flags)));
  return require(Rule::map_flags_consistent,
                 flags == CL_MAP_WRITE_INVALIDATE_REGION || (flags & CL_MAP_WRITE_INVALIDATE_REGION) == 0);
}

Result<Region> enqueue_map(Queue& queue, cl_command_type type, const Location& mapped, cl_map_flags flags,
                           const EventArguments& events, cl_bool is_blocking) {
  TRY(check_map_flags(flags));
  TRY(mapped.memory ? check_access(*mapped.memory, mapped.region, flags) : Status());
  Mapping mapping = place_on_host(mapped, flags, events.site.stack);
  bool keeps_contents = flags != CL_MAP_WRITE_INVALIDATE_REGION;
  if (const auto imposed = is_taking_over() ? std::exchange(impositions.map, {}) : std::nullopt) [[unlikely]] {
    mapping.on_host = imposed->host;
    mapping.staging = nullptr;
    keeps_contents = keeps_contents && !imposed->is_filled;
  }
  const Nanoseconds time = queue.device().time_to_reach_host(mapped.region.size());
  auto work = [mapped, mapping, keeps_contents, time, type, flags, is_watched = events.site.is_watched,
               read = host_read_of(queue, mapped)]() -> Result<Nanoseconds> {
    prepare_for_use(mapped, expected_writes(mapping));
    const CommandWatch watch({type, mapping.mapped_at});
    TRY(watch.begin_map(mapped, mapping, keeps_contents));
    follow_map(mapped, flags, read);
    if (keeps_contents && mapping.is_copy()) {
      const bool is_programs_memory = mapped.memory && !mapping.staging;
      (is_programs_memory ? update_region : copy_region)(mapping.on_device, mapping.on_host);
    }
    watch.end_map(mapped, mapping, is_watched);
    return time;
  };
  TRY(enqueue(queue, type, events, std::move(work), is_blocking != CL_FALSE, accesses_of(mapped, mapping)));
  maps_of(mapped).add(mapping);
  if (mapped.memory) {
    ++count_of_maps(*mapped.memory);
  }
  return mapping.on_host;
}

Status enqueue_unmap(Queue& queue, Memory& memory, void* pointer, EventArguments events) {
  TRY(check_context(queue, memory));
  const std::optional<Mapping> mapping = memory.maps().find(pointer);
  if (!mapping) {
    TRY(refuse(Rule::unmap_pointer_mapped));
    return enqueue(queue, CL_COMMAND_UNMAP_MEM_OBJECT, events, nullptr);
  }
  TRY(end_map(queue, CL_COMMAND_UNMAP_MEM_OBJECT, {.region = {}, .memory = memory}, *mapping, events));
  --count_of_maps(memory);
  return {};
}

Status enqueue_svm_unmap(Queue& queue, const Location& owner, const void* pointer, const EventArguments& events) {
  if (owner.svm) {
    if (const std::optional<Mapping> mapping = owner.svm->maps.find(pointer)) {
      return end_map(queue, CL_COMMAND_SVM_UNMAP, owner, *mapping, events);
    }
    TRY(refuse(Rule::svm_unmap_follows_map));
  }
  return enqueue(queue, CL_COMMAND_SVM_UNMAP, events, nullptr);
}

}  // namespace clmimic::sim
