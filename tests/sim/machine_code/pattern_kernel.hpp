// Random kernels that go through memory in every pattern that machine code tells apart. They stray out of bounds and
// race within a group on purpose, but no two groups touch the same bytes.
#pragma once

#include <cstdint>
#include <string>

#include "tests/sim/support/simulator.hpp"

namespace simtest {

// The source defines `kernel void run(global uchar* in, global uchar* out, global ulong* sums, int number)`.
struct PatternKernel {
  static constexpr std::size_t input_bytes = 1 << 14;
  static constexpr std::size_t bytes_of_group = 1 << 16;

  std::string source;
  Sizes global_size;
  Sizes local_size;
  int number = 0;
};

PatternKernel make_pattern_kernel(std::uint64_t seed);

}  // namespace simtest
