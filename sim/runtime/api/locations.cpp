#include "sim/runtime/api/locations.hpp"

#include <fmt/format.h>

#include <bit>

#include "icd/findings/finding.hpp"
#include "sim/checks/host/command_hooks.hpp"
#include "sim/checks/host/command_watch.hpp"
#include "sim/checks/host/host_transfers.hpp"
#include "sim/checks/host/host_view.hpp"
#include "sim/checks/host/unset_reads.hpp"
#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/core/current_call.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/core/regions.hpp"

namespace clmimic::sim {
namespace {

Rule rule_against_overlap(const Location& from, const Location& to) {
  if (from.memory != to.memory) {
    return Rule::copy_between_relatives_does_not_overlap;
  }
  const bool is_in_buffer = from.memory && from.memory->type() == CL_MEM_OBJECT_BUFFER;
  return is_in_buffer && from.region == to.region ? Rule::copy_not_onto_itself : Rule::copy_does_not_overlap;
}

Status check_copy(const Location& from, const Location& to) {
  if (from.memory && !to.memory) {
    return check_host_may_read(*from.memory);
  }
  if (to.memory && !from.memory) {
    return check_host_may_write(*to.memory);
  }
  const bool are_unrelated = from.memory && &from.memory->storage() != &to.memory->storage();
  return require(rule_against_overlap(from, to), are_unrelated || !share_bytes(from.region, to.region));
}

// A driver may put a small write into the command itself.
bool takes_bytes_at_once(Queue& queue, cl_command_type type, const Location& from, const Location& to,
                         const EventArguments& events) {
  const bool is_plain = type == CL_COMMAND_WRITE_BUFFER || type == CL_COMMAND_SVM_MEMCPY;
  return is_plain && !is_seeded() && from.is_on_host() && !to.is_on_host() && from.region.size() != 0 &&
         std::cmp_less_equal(from.region.size(), behaviours().largest_immediate_write) &&
         !would_be_gated(queue, events);
}

// Some drivers let a small blocking write go on after its call, and finish a large one that was not to block.
bool waits_for_write(Queue& queue, Word size, const EventArguments& events, bool is_blocking) {
  const Behaviours& driver = behaviours();
  if (is_blocking) {
    return size == 0 || std::cmp_greater(size, driver.largest_staged_write);
  }
  return driver.smallest_blocking_write > 0 && !is_seeded() &&
         std::cmp_greater_equal(size, driver.smallest_blocking_write) && !would_be_gated(queue, events);
}

}  // namespace

Status check_context(const Queue& queue, const Memory& memory) {
  return require(Rule::memory_in_context, &memory.context() == &queue.context());
}

Status check_buffer(const Queue& queue, const Memory& memory) {
  TRY(require(Rule::memory_is_buffer, memory.type() == CL_MEM_OBJECT_BUFFER));
  return check_context(queue, memory);
}

Status check_host_may_read(const Memory& memory) {
  return require(Rule::host_may_read, (memory.flags() & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0);
}

Status check_host_may_write(const Memory& memory, Rule rule) {
  return require(rule, (memory.flags() & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0);
}

Status check_region(const std::size_t* origin, const std::size_t* region) {
  TRY(require(Rule::region_given, origin != nullptr && region != nullptr));
  TRY(require(Rule::region_has_width, region[0] != 0));
  TRY(require(Rule::region_has_rows, region[1] != 0));
  return require(Rule::region_has_depth, region[2] != 0);
}

void prepare_for_use(const Location& location, Word expected_use) {
  if (location.memory) {
    location.memory->storage().prepare_for_use(expected_use);
  }
}

void prepare_for_writing(const Location& location) {
  const Word size = location.region.size();
  if (location.memory && location.overrun == 0 && size == location.memory->storage().size()) {
    location.memory->storage().prepare_for_overwriting();
  } else {
    prepare_for_use(location, size);
  }
}

Word measure_overrun(const Region& row, Word limit, std::string_view owner) {
  const Word end = saturated_end(row);
  if (end <= limit || row.size() == 0) {
    return 0;
  }
  const std::string_view call = spec_of(current_call).name;
  report_finding({.check = Check::bounds,
                  .title = fmt::format("out-of-bounds access in {}", call),
                  .details = {fmt::format("{} reaches {} bytes past the end of {}", call, end - limit, owner)},
                  .host_places = {{"called", current_call_stack()}}});
  return std::min(end - limit, row.row_size);
}

Result<Location> locate(const Queue& queue, Memory& buffer, const Region& region) {
  TRY(check_buffer(queue, buffer));
  TRY(require(Rule::transfer_end_does_not_wrap, region.row_size <= UINT64_MAX - region.start));
  TRY(require(Rule::transfer_in_range, saturated_end(region) <= buffer.size()));
  TRY(require(Rule::sub_buffer_aligned_for_queue, buffer.is_aligned_for(queue.device())));
  TRY(buffer.claim());
  const Word overrun = measure_overrun(region, buffer.backed_size(), "its sub-buffer's parent");
  if (overrun != 0 && region.size() != region.row_size) {
    return Status(ignored_call);
  }
  return Location{
      .region = region.moved_to(to_word(buffer.data()) + region.start), .memory = buffer, .overrun = overrun};
}

Result<Location> locate(const Queue& queue, Image& image, const std::size_t* origin, const std::size_t* region) {
  TRY(check_context(queue, image));
  TRY(check_usable(image, queue.device()));
  TRY(check_region(origin, region));
  const ImageLayout& layout = image.layout();
  const auto ends_within = [&](std::size_t axis) {
    return saturated_sum(origin[axis], region[axis]) <= layout.extent.at(axis);
  };
  TRY(require(Rule::flat_image_region_flat, region[2] <= 1 || has_slices(layout.type)));
  TRY(require(Rule::pixels_in_range,
              std::max(origin[0], region[0]) <= layout.extent[0] && ends_within(1) && ends_within(2)));
  TRY(require(Rule::pixels_end_in_row, ends_within(0)));
  TRY(image.claim());
  const Region pixels =
      layout.within(image.whole(), {origin[0], origin[1], origin[2]}, {region[0], region[1], region[2]});
  TRY(require(Rule::pixels_in_range, pixels.size() == 0 || pixels.end() <= image.whole().end()));
  return Location{pixels.moved_to(to_word(image.data()) + pixels.start), image};
}

Result<Location> locate_on_host(const void* pointer, const Region& region) {
  TRY(require(Rule::transfer_pointer_given, pointer != nullptr));
  const Region placed = region.moved_to(saturated_sum(to_word(pointer), region.start));
  TRY(require(Rule::transfer_in_range, saturated_end(placed) != UINT64_MAX));
  return Location{placed};
}

Status check_migration_flags(cl_mem_migration_flags flags) {
  return require(Rule::migration_flags_valid,
                 has_only(flags, CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED));
}

Result<std::string> checked_pattern(const void* pattern, std::size_t pattern_size, Word start, std::size_t size) {
  TRY(require(Rule::fill_pattern_given, pattern != nullptr));
  TRY(require(Rule::fill_pattern_valid, std::has_single_bit(pattern_size) && pattern_size <= sizeof(cl_long16)));
  TRY(require(Rule::fill_aligned_to_pattern, start % pattern_size == 0 && size % pattern_size == 0));
  TRY(require(Rule::transfer_not_empty, size != 0));
  check_not_read_early(pattern, pattern_size);
  return std::string(static_cast<const char*>(pattern), pattern_size);
}

Status enqueue_copy(Queue& queue, cl_command_type type, Location from, Location to, const EventArguments& events,
                    cl_bool is_blocking) {
  TRY(check_copy(from, to));
  const Word size = from.region.size();
  const Nanoseconds time = from.is_on_host() || to.is_on_host() ? queue.device().time_to_reach_host(size)
                                                                : queue.device().time_to_copy(size);
  const Word overrun = std::max(from.overrun, to.overrun);
  from.region = without_overrun(from.region, overrun);
  to.region = without_overrun(to.region, overrun);
  if (from.is_on_host()) {
    check_no_junk_in(from.region);
  }
  const std::array accesses{from.access(false), to.access(true)};
  std::shared_ptr<HostBlock> taken;
  const bool should_block = is_blocking != CL_FALSE;
  const bool waits =
      type == CL_COMMAND_WRITE_BUFFER ? waits_for_write(queue, size, events, should_block) : should_block;
  if (!waits && (should_block || takes_bytes_at_once(queue, type, from, to, events))) {
    taken = std::make_shared<HostBlock>(size, HostBlock::Contents::any);
    const Region source = std::exchange(from.region, packed(from.region, to_word(taken->data())));
    copy_region(source, from.region);
  }
  const HostRead read = host_read_of(queue, from);
  auto copy = [time, read, from = std::move(from), to = std::move(to), taken = std::move(taken),
               origin = CommandOrigin{type, events.site.stack}]() -> Result<Nanoseconds> {
    prepare_for_use(from);
    prepare_for_writing(to);
    CommandWatch watch(origin);
    TRY(watch.begin_transfer(from, MemoryUse::Kind::read));
    TRY(watch.begin_transfer(to, MemoryUse::Kind::overwrite));
    follow_copy(from, to, read);
    copy_region(from.region, to.region);
    if (to.is_on_host()) {
      note_host_written(to.region);
    }
    return time;
  };
  if (waits || !should_block) {
    return enqueue(queue, type, events, std::move(copy), waits, accesses);
  }
  // The source is the program's again.
  TRY(enqueue(queue, type, events, std::move(copy), false, Accesses(accesses).last(1)));
  write_returned_early(queue);
  return {};
}

Status enqueue_fill(Queue& queue, cl_command_type type, Location to, std::string pattern,
                    const EventArguments& events) {
  const Nanoseconds time = queue.device().time_to_copy(to.region.size());
  to.region = without_overrun(to.region, to.overrun);
  const std::array accesses{to.access(true)};
  auto fill = [time, to = std::move(to), pattern = std::move(pattern),
               origin = CommandOrigin{type, events.site.stack}]() -> Result<Nanoseconds> {
    prepare_for_writing(to);
    CommandWatch watch(origin);
    TRY(watch.begin_transfer(to, MemoryUse::Kind::overwrite));
    follow_write(to);
    fill_region(to.region, pattern);
    if (to.is_on_host()) {
      note_host_written(to.region);
    }
    return time;
  };
  return enqueue(queue, type, events, std::move(fill), false, accesses);
}

}  // namespace clmimic::sim
