// The commands on buffers, and those on any memory object.

#include "sim/checks/host/command_watch.hpp"
#include "sim/checks/host/host_view.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/maps.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/regions.hpp"

namespace clmimic::sim {
namespace {

using std::size_t;

// A pitch of zero means no padding.
Result<Region> rectangle(const size_t* origin, const size_t* region, size_t row_pitch, size_t slice_pitch) {
  TRY(check_region(origin, region));
  if (region[0] == 0 || region[1] == 0 || region[2] == 0) {
    return Region::linear(0, 0);
  }
  row_pitch = row_pitch == 0 ? region[0] : row_pitch;
  const Word slice_size = saturated_product(row_pitch, region[1]);
  TRY(require(Rule::row_pitch_holds_region, row_pitch >= region[0]));
  TRY(require(Rule::slice_pitch_holds_region, slice_pitch == 0 || slice_pitch >= slice_size));
  TRY(require(Rule::slice_pitch_whole_rows, slice_pitch % row_pitch == 0));
  slice_pitch = slice_pitch == 0 ? slice_size : slice_pitch;
  const Word first_row =
      saturated_sum(saturated_product(origin[2], slice_pitch), saturated_product(origin[1], row_pitch));
  return Region{saturated_sum(first_row, origin[0]), region[0], region[1], region[2], row_pitch, slice_pitch};
}

Result<Location> locate_rectangle(const Queue& queue, Memory& buffer, const size_t* origin, const Region& region) {
  TRY(check_buffer(queue, buffer));
  TRY(require(Rule::rectangle_row_in_range, saturated_sum(origin[0], region.row_size) <= buffer.size()));
  TRY(require(Rule::rectangle_in_range, saturated_end(region) <= buffer.size()));
  return locate(queue, buffer, region);
}

Result<Location> locate_span(const Queue& queue, Memory& buffer, size_t offset, size_t size) {
  Location location = TRY(locate(queue, buffer, Region::linear(offset, size)));
  TRY(require(Rule::transfer_not_empty, size != 0));
  return location;
}

Status read_buffer(Queue& queue, Memory& buffer, cl_bool is_blocking, size_t offset, size_t size, void* pointer,
                   EventArguments events) {
  Location from = TRY(locate_span(queue, buffer, offset, size));
  Location to = TRY(locate_on_host(pointer, Region::linear(0, size)));
  return enqueue_copy(queue, CL_COMMAND_READ_BUFFER, std::move(from), std::move(to), events, is_blocking);
}

Status write_buffer(Queue& queue, Memory& buffer, cl_bool is_blocking, size_t offset, size_t size, const void* pointer,
                    EventArguments events) {
  Location to = TRY(locate_span(queue, buffer, offset, size));
  Location from = TRY(locate_on_host(pointer, Region::linear(0, size)));
  return enqueue_copy(queue, CL_COMMAND_WRITE_BUFFER, std::move(from), std::move(to), events, is_blocking);
}

Status copy_buffer(Queue& queue, Memory& source, Memory& target, size_t source_offset, size_t target_offset,
                   size_t size, EventArguments events) {
  Location from = TRY(locate_span(queue, source, source_offset, size));
  Location to = TRY(locate_span(queue, target, target_offset, size));
  return enqueue_copy(queue, CL_COMMAND_COPY_BUFFER, std::move(from), std::move(to), events);
}

template <cl_command_type Type>
Status transfer_rectangle(Queue& queue, Memory& buffer, cl_bool is_blocking, const size_t* buffer_origin,
                          const size_t* host_origin, const size_t* region, size_t buffer_row_pitch,
                          size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                          const void* pointer, EventArguments events) {
  const Region in_buffer = TRY(rectangle(buffer_origin, region, buffer_row_pitch, buffer_slice_pitch));
  const Region in_host = TRY(rectangle(host_origin, region, host_row_pitch, host_slice_pitch));
  Location from = TRY(locate_rectangle(queue, buffer, buffer_origin, in_buffer));
  Location to = TRY(locate_on_host(pointer, in_host));
  if (Type == CL_COMMAND_WRITE_BUFFER_RECT) {
    std::swap(from, to);
  }
  return enqueue_copy(queue, Type, std::move(from), std::move(to), events, is_blocking);
}

Status copy_rectangle(Queue& queue, Memory& source, Memory& target, const size_t* source_origin,
                      const size_t* target_origin, const size_t* region, size_t source_row_pitch,
                      size_t source_slice_pitch, size_t target_row_pitch, size_t target_slice_pitch,
                      EventArguments events) {
  const Region in_source = TRY(rectangle(source_origin, region, source_row_pitch, source_slice_pitch));
  const Region in_target = TRY(rectangle(target_origin, region, target_row_pitch, target_slice_pitch));
  Location from = TRY(locate_rectangle(queue, source, source_origin, in_source));
  Location to = TRY(locate_rectangle(queue, target, target_origin, in_target));
  TRY(require(Rule::copy_within_buffer_keeps_pitch,
              &source != &target || in_source.moved_to(0) == in_target.moved_to(0)));
  return enqueue_copy(queue, CL_COMMAND_COPY_BUFFER_RECT, std::move(from), std::move(to), events);
}

Status fill_buffer(Queue& queue, Memory& buffer, const void* pattern, size_t pattern_size, size_t offset, size_t size,
                   EventArguments events) {
  Location to = TRY(locate(queue, buffer, Region::linear(offset, size)));
  std::string bytes = TRY(checked_pattern(pattern, pattern_size, offset, size));
  // A driver that lets them be misaligned counts both in whole patterns.
  if (offset % pattern_size != 0 || size % pattern_size != 0) {
    to = TRY(locate(queue, buffer, Region::linear(offset - offset % pattern_size, size - size % pattern_size)));
  }
  return enqueue_fill(queue, CL_COMMAND_FILL_BUFFER, std::move(to), std::move(bytes), events);
}

Result<void*> map_buffer(Queue& queue, Memory& buffer, cl_bool is_blocking, cl_map_flags flags, size_t offset,
                         size_t size, EventArguments events) {
  const Location mapped = TRY(locate(queue, buffer, Region::linear(offset, size)));
  TRY(require(Rule::map_not_empty, size != 0));
  return from_word<void*>(TRY(enqueue_map(queue, CL_COMMAND_MAP_BUFFER, mapped, flags, events, is_blocking)).start);
}

// For an object that was made over the program's memory, where the device has a copy.
Status update_used_memory(const Memory& memory, CommandOrigin origin) {
  if (memory.used_memory() == nullptr || memory.used_memory() == memory.data()) {
    return {};
  }
  const Region bytes = is_image_type(memory.type()) ? static_cast<const Image&>(memory).whole()
                                                    : Region::linear(0, memory.backed_size());
  const Region on_device = bytes.moved_to(to_word(memory.data()));
  const Region on_host = bytes.moved_to(to_word(memory.used_memory()));
  CommandWatch watch(origin);
  TRY(watch.begin({&memory, nullptr, on_device, MemoryUse::Kind::read}));
  update_region(on_device, on_host);
  note_host_written(on_host);
  return {};
}

Status migrate_objects(Queue& queue, cl_uint count, const cl_mem* handles, cl_mem_migration_flags flags,
                       EventArguments events) {
  TRY(require(Rule::migration_list_given, count != 0 && handles != nullptr));
  std::vector<Ref<Memory>> objects;
  for (cl_mem handle : std::span(handles, count)) {
    objects.push_back(TRY(look_up<Memory>(handle)));
    TRY(check_context(queue, *objects.back()));
  }
  TRY(check_migration_flags(flags));
  for (const Ref<Memory>& memory : objects) {
    TRY(memory->claim());
  }
  if (flags != CL_MIGRATE_MEM_OBJECT_HOST) {
    return enqueue(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, events, nullptr);
  }
  const CommandOrigin origin{CL_COMMAND_MIGRATE_MEM_OBJECTS, events.site.stack};
  return enqueue(queue, origin.type, events, [objects = std::move(objects), origin]() -> Result<Nanoseconds> {
    for (const Ref<Memory>& memory : objects) {
      TRY(update_used_memory(*memory, origin));
    }
    return Nanoseconds{0};
  });
}

}  // namespace

void add_transfer_entries(cl_icd_dispatch& table) {
  table.clEnqueueReadBuffer = entry<read_buffer>;
  table.clEnqueueWriteBuffer = entry<write_buffer>;
  table.clEnqueueCopyBuffer = entry<copy_buffer>;
  table.clEnqueueReadBufferRect = entry<transfer_rectangle<CL_COMMAND_READ_BUFFER_RECT>>;
  table.clEnqueueWriteBufferRect = entry<transfer_rectangle<CL_COMMAND_WRITE_BUFFER_RECT>>;
  table.clEnqueueCopyBufferRect = entry<copy_rectangle>;
  table.clEnqueueFillBuffer = entry<fill_buffer>;
  table.clEnqueueMapBuffer = entry<map_buffer>;
  table.clEnqueueUnmapMemObject = entry<enqueue_unmap>;
  table.clEnqueueMigrateMemObjects = entry<migrate_objects>;
}

}  // namespace clmimic::sim
