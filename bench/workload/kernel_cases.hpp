// The kernels whose speed is compared between drivers.

#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

namespace clmimic::bench {

// What a buffer holds. Inputs are random, and between 0 and 1 if they are floats. An image has four floats a pixel.
enum class Elements { words, floats, doubles, image };

// The source defines `kernel void run(input, output)`. The output starts as zeros.
struct KernelCase {
  std::string_view name;
  // At full size. A smaller run has fewer groups along the last dimension that is not 1.
  std::array<std::size_t, 2> global_size;
  std::array<std::size_t, 2> local_size;
  Elements input;
  std::size_t input_count;
  Elements output;
  std::size_t output_count;
  const char* source;
};

std::span<const KernelCase> kernel_cases();

}  // namespace clmimic::bench
