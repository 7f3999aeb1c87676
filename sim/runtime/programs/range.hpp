#pragma once

#include "sim/runtime/programs/kernel.hpp"

namespace clmimic::sim {

// As clEnqueueNDRangeKernel takes it.
struct GivenRange {
  cl_uint dimensions;
  const std::size_t* offset;
  const std::size_t* global_size;
  const std::size_t* local_size;
};

// The dimensions must be valid. Checks the rest, and chooses a local size if none was given. Nothing if the range has
// no work-items.
Result<std::optional<Range>> read_range(const GivenRange& given, const KernelOnDevice& kernel, const Device& device);

}  // namespace clmimic::sim
