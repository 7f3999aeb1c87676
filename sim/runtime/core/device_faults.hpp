// What a driver does after a kernel has faulted.
#pragma once

#include <cstdint>

#include "sim/runtime/core/result.hpp"

namespace clmimic::sim {

// What a command's work returns if it made the device fault. `address` is the one that the driver would tell of.
Status device_fault(std::uint64_t address);

}  // namespace clmimic::sim
