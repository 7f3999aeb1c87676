#include "sim/runtime/api/locations.hpp"

#include <bit>

#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/core/regions.hpp"

namespace clmimic::sim {
namespace {

constexpr cl_map_flags writing_map_flags = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION;

Status check_host_may_read(const Memory& memory) {
  return require(Rule::host_may_read, (memory.flags() & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0);
}

Status check_host_may_write(const Memory& memory) {
  return require(Rule::host_may_write, (memory.flags() & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0);
}

Status check_copy(const Location& from, const Location& to) {
  if (from.memory && !to.memory) {
    return check_host_may_read(*from.memory);
  }
  if (to.memory && !from.memory) {
    return check_host_may_write(*to.memory);
  }
  const bool are_unrelated = from.memory && &from.memory->storage() != &to.memory->storage();
  return require(Rule::copy_does_not_overlap, are_unrelated || !share_bytes(from.region, to.region));
}

}  // namespace

Status check_context(const Queue& queue, const Memory& memory) {
  return require(Rule::memory_in_context, &memory.context() == &queue.context());
}

Result<Location> locate(const Queue& queue, Buffer& buffer, const Region& region) {
  TRY(check_context(queue, buffer));
  TRY(require(Rule::transfer_in_range, saturated_end(region) <= buffer.size()));
  TRY(require(Rule::sub_buffer_aligned_for_queue, buffer.is_aligned_for(queue.device())));
  return Location{region.moved_to(to_word(buffer.data()) + region.start), buffer};
}

Result<Location> locate(const Queue& queue, Image& image, const std::size_t* origin, const std::size_t* region) {
  TRY(check_context(queue, image));
  TRY(check_usable(image, queue.device()));
  TRY(require(Rule::region_valid, origin != nullptr && region != nullptr));
  const ImageLayout& layout = image.layout();
  for (std::size_t axis = 0; axis < layout.extent.size(); ++axis) {
    TRY(require(Rule::region_valid, region[axis] != 0));
    TRY(require(Rule::transfer_in_range, saturated_sum(origin[axis], region[axis]) <= layout.extent[axis]));
  }
  return Location{layout.within(image.whole().moved_to(to_word(image.data())), {origin[0], origin[1], origin[2]},
                                {region[0], region[1], region[2]}),
                  image};
}

Result<Location> locate_on_host(const void* pointer, const Region& region) {
  TRY(require(Rule::transfer_pointer_given, pointer != nullptr));
  const Region placed = region.moved_to(saturated_sum(to_word(pointer), region.start));
  TRY(require(Rule::transfer_in_range, saturated_end(placed) != UINT64_MAX));
  return Location{placed};
}

Status check_map_flags(cl_map_flags flags) {
  return require(Rule::map_flags_valid,
                 flags == CL_MAP_WRITE_INVALIDATE_REGION || has_only(flags, CL_MAP_READ | CL_MAP_WRITE));
}

Status check_migration_flags(cl_mem_migration_flags flags) {
  return require(Rule::migration_flags_valid,
                 has_only(flags, CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED));
}

Result<std::string> checked_pattern(const void* pattern, std::size_t pattern_size, Word start, std::size_t size) {
  TRY(require(Rule::fill_pattern_valid,
              pattern != nullptr && std::has_single_bit(pattern_size) && pattern_size <= sizeof(cl_long16)));
  TRY(require(Rule::fill_aligned_to_pattern, start % pattern_size == 0 && size % pattern_size == 0));
  return std::string(static_cast<const char*>(pattern), pattern_size);
}

Status enqueue_copy(Queue& queue, cl_command_type type, Location from, Location to, const EventArguments& events,
                    cl_bool is_blocking) {
  TRY(check_copy(from, to));
  const Word size = from.region.size();
  const Nanoseconds time = from.is_on_host() || to.is_on_host() ? queue.device().time_to_reach_host(size)
                                                                : queue.device().time_to_copy(size);
  auto copy = [time, from = std::move(from), to = std::move(to)] {
    copy_region(from.region, to.region);
    return time;
  };
  return enqueue(queue, type, events, std::move(copy), is_blocking != CL_FALSE);
}

Status enqueue_fill(Queue& queue, cl_command_type type, Location to, std::string pattern,
                    const EventArguments& events) {
  const Nanoseconds time = queue.device().time_to_copy(to.region.size());
  return enqueue(queue, type, events, [time, to = std::move(to), pattern = std::move(pattern)] {
    fill_region(to.region, pattern);
    return time;
  });
}

Result<void*> enqueue_map(Queue& queue, cl_command_type type, const Location& mapped, cl_map_flags flags,
                          const EventArguments& events, cl_bool is_blocking) {
  Memory& memory = *mapped.memory;
  const bool is_for_writing = (flags & writing_map_flags) != 0;
  TRY(check_map_flags(flags));
  TRY((flags & CL_MAP_READ) != 0 ? check_host_may_read(memory) : Status());
  TRY(is_for_writing ? check_host_may_write(memory) : Status());
  TRY(require(Rule::maps_for_writing_apart, !is_for_writing || !memory.is_mapped_for_writing(mapped.region)));
  const Nanoseconds time = queue.device().time_to_reach_host(mapped.region.size());
  TRY(enqueue(queue, type, events, [time, kept = mapped.memory] { return time; }, is_blocking != CL_FALSE));
  memory.add_map({mapped.region, is_for_writing});
  return from_word<void*>(mapped.region.start);
}

}  // namespace clmimic::sim
