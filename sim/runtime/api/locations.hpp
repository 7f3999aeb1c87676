// The bytes that a command names, once they have been checked, and the commands that copy or fill them.
#pragma once

#include "sim/runtime/api/enqueue.hpp"
#include "sim/runtime/core/memory.hpp"

namespace clmimic::sim {

// A region of the host's address space, and what keeps it alive. With neither owner, it is the program's own.
struct Location {
  Region region;
  Ref<Memory> memory = {};
  std::shared_ptr<const SvmAllocation> svm = {};
  // How many bytes at its end lie past the owner's, where a profile lets that happen. It is then a single row.
  Word overrun = 0;

  [[nodiscard]] bool is_on_host() const { return !memory && !svm; }
  [[nodiscard]] CommandAccess access(bool writes) const { return {region, memory.get(), svm.get(), writes}; }
};

// These check that the queue may use the object, and that the region, which starts at an offset, is within it.
Result<Location> locate(const Queue& queue, Memory& buffer, const Region& region);
Result<Location> locate(const Queue& queue, Image& image, const std::size_t* origin, const std::size_t* region);
// The region starts at an offset from the pointer.
Result<Location> locate_on_host(const void* pointer, const Region& region);

// For a command that is running, before it touches the bytes. See Storage::prepare_for_use.
void prepare_for_use(const Location& location, Word expected_use = 0);
void prepare_for_writing(const Location& location);

// How many bytes of a row lie past `limit`. Any are a finding, in which `owner` finishes "past the end of".
Word measure_overrun(const Region& row, Word limit, std::string_view owner);
// A location's region without its overrun, or a region of the same shape without as much.
inline Region without_overrun(const Region& region, Word overrun) {
  return overrun == 0 ? region : Region::linear(region.start, region.row_size - overrun);
}

Status check_context(const Queue& queue, const Memory& memory);
// For a call that takes a buffer.
Status check_buffer(const Queue& queue, const Memory& memory);
Status check_host_may_read(const Memory& memory);
Status check_host_may_write(const Memory& memory, Rule rule = Rule::host_may_write);
// For the `origin` and the `region` of a rectangle or an image.
Status check_region(const std::size_t* origin, const std::size_t* region);
Status check_migration_flags(cl_mem_migration_flags flags);
// Returns the pattern.
Result<std::string> checked_pattern(const void* pattern, std::size_t pattern_size, Word start, std::size_t size);

// Between the host and a memory object, it checks that the host has that access. Elsewhere, that there is no overlap.
Status enqueue_copy(Queue& queue, cl_command_type type, Location from, Location to, const EventArguments& events,
                    cl_bool is_blocking = CL_FALSE);
Status enqueue_fill(Queue& queue, cl_command_type type, Location to, std::string pattern, const EventArguments& events);

}  // namespace clmimic::sim
