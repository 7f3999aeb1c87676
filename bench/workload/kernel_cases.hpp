// The kernels whose speed is compared between drivers.

#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

namespace clmimic::bench {

// What a buffer holds. Inputs are random, and between 0 and 1 if they are floats. An image has four floats a pixel,
// and a byte image four bytes.
enum class Elements { words, floats, doubles, image, byte_image };

// The source defines `kernel void run(input, output)`. The output starts as zeros.
struct KernelCase {
  std::string_view name;
  // At full size. A smaller run has fewer groups along each dimension that is not 1, and memory in proportion.
  std::array<std::size_t, 2> global_size;
  std::array<std::size_t, 2> local_size;
  Elements input;
  std::size_t input_count;
  Elements output;
  std::size_t output_count;
  const char* source;
  // The elements that the input and the output need however small the run is.
  std::size_t least_count = 1;
};

std::span<const KernelCase> kernel_cases();

}  // namespace clmimic::bench
