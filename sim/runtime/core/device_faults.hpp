// What a driver does after a kernel has faulted or has run for too long. Any thread may call any of this.
#pragma once

#include "sim/runtime/core/queue.hpp"

namespace clmimic::sim {

// What a command's work returns if it made the device fault. `address` is the one that the driver would tell of.
Status device_fault(std::uint64_t address);

// For the scheduler. Whether work with this outcome has made the device fault, which the queue then remembers.
bool has_caused_fault(Queue& queue, const Result<Nanoseconds>& outcome);
// The status with which that command ends, as do all that meet the fault later. The process may end here instead.
cl_int status_after_fault();
// The program has waited for the device, so a watchdog that counts all work since then starts again.
void restart_watchdog();

// Whether a fault has left it unable to do work.
bool is_faulted(const Queue& queue);
bool is_faulted(const Context& context);
bool is_process_faulted();

}  // namespace clmimic::sim
