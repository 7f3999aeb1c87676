// The bytes that a command names, once they have been checked, and the commands that copy, fill or map them.
#pragma once

#include "sim/runtime/api/enqueue.hpp"
#include "sim/runtime/core/memory.hpp"

namespace clmimic::sim {

// A region of the host's address space, and what keeps it alive. With neither owner, it is the program's own.
struct Location {
  Region region;
  Ref<Memory> memory = {};
  std::shared_ptr<const SvmAllocation> svm = {};

  [[nodiscard]] bool is_on_host() const { return !memory && !svm; }
};

// These check that the queue may use the object, and that the region, which starts at an offset, is within it.
Result<Location> locate(const Queue& queue, Buffer& buffer, const Region& region);
Result<Location> locate(const Queue& queue, Image& image, const std::size_t* origin, const std::size_t* region);
// The region starts at an offset from the pointer.
Result<Location> locate_on_host(const void* pointer, const Region& region);

Status check_context(const Queue& queue, const Memory& memory);
Status check_map_flags(cl_map_flags flags);
Status check_migration_flags(cl_mem_migration_flags flags);
// Returns the pattern.
Result<std::string> checked_pattern(const void* pattern, std::size_t pattern_size, Word start, std::size_t size);

// Between the host and a memory object, it checks that the host has that access. Elsewhere, that there is no overlap.
Status enqueue_copy(Queue& queue, cl_command_type type, Location from, Location to, const EventArguments& events,
                    cl_bool is_blocking = CL_FALSE);
Status enqueue_fill(Queue& queue, cl_command_type type, Location to, std::string pattern, const EventArguments& events);
// For a memory object's location.
Result<void*> enqueue_map(Queue& queue, cl_command_type type, const Location& mapped, cl_map_flags flags,
                          const EventArguments& events, cl_bool is_blocking);

}  // namespace clmimic::sim
