#include "sim/runtime/core/device_faults.hpp"

namespace clmimic::sim {

Status device_fault(std::uint64_t /*address*/) { return Status(CL_OUT_OF_RESOURCES); }

}  // namespace clmimic::sim
