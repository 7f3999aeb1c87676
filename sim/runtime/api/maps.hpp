// The commands that map and unmap memory objects and SVM.
//
// A map gives the program the device's own bytes, or else a copy: in the memory that the object was made over, in the
// host's side of SVM, or in a block of its own. A copy is made when the map runs, and goes back when the unmap does.
#pragma once

#include "sim/runtime/api/locations.hpp"

namespace clmimic::sim {

Status check_map_flags(cl_map_flags flags);

// For the location of a memory object or of SVM. Returns where the program finds the bytes.
Result<Region> enqueue_map(Queue& queue, cl_command_type type, const Location& mapped, cl_map_flags flags,
                           const EventArguments& events, cl_bool is_blocking);

Status enqueue_unmap(Queue& queue, Memory& memory, void* pointer, EventArguments events);
Status enqueue_svm_unmap(Queue& queue, const Location& owner, const void* pointer, const EventArguments& events);

}  // namespace clmimic::sim
