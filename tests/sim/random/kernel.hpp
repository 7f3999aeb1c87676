// A random kernel that the specification gives exactly one result. Each has these parameters:
//
//   global const uint* in      input_words of random bits
//   constant uint* table       the same
//   global uint* rows          own_words for each work-item, side by side
//   global uint* columns       own_words for each work-item, a whole range apart
//   global uint* counters      counter_words, for atomics
//   global Record* records     record_bytes for each work-item. Padding makes this no part of the result.
//   local uint* shared         a word for each work-item of a group
//   uint first, uint second    a small number and any number
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace random_kernels {

constexpr std::size_t most_work_items = 1024;
constexpr std::size_t input_words = 4 * most_work_items;
constexpr std::size_t own_words = 8;
constexpr std::size_t counter_words = 16;
constexpr std::size_t record_bytes = 2048;

struct RandomKernel {
  std::uint64_t seed = 0;
  // See draft.hpp. Every name outside a function has the seed in it, so that kernels can share a program.
  std::string draft;
  unsigned dimensions = 1;
  std::array<std::size_t, 3> offset{0, 0, 0};
  std::array<std::size_t, 3> global_size{1, 1, 1};
  std::array<std::size_t, 3> local_size{1, 1, 1};
  std::array<std::uint32_t, 2> numbers{};

  [[nodiscard]] std::string name() const { return "k" + std::to_string(seed); }
  [[nodiscard]] std::size_t work_items() const { return global_size[0] * global_size[1] * global_size[2]; }
  [[nodiscard]] std::size_t group_size() const { return local_size[0] * local_size[1] * local_size[2]; }
};

RandomKernel generate_kernel(std::uint64_t seed);

// Goes once before the kernels of a program.
std::string_view prelude();

}  // namespace random_kernels
