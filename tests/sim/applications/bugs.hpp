// Small programs, each with a kind of mistake that one driver hid from a real application and another exposed.
#pragma once

#include <numeric>
#include <span>
#include <string_view>

#include "tests/sim/support/simulator.hpp"

namespace simtest {

struct Bug {
  std::string_view name;
  // Throws at an error or a wrong result.
  void (*run)(bool corrected);
};

std::span<const Bug> kernel_bugs();
std::span<const Bug> host_bugs();
std::span<const Bug> portability_bugs();
// These are made up, one for each kind of choice that a seed makes.
std::span<const Bug> luck_bugs();

using Ints = std::vector<cl_int>;

// 0, 1, 2 and so on.
inline Ints counting(std::size_t count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

template <class Value>
void require_result(const Value& actual, const Value& expected) {
  if (actual != expected) {
    scenario::fail("wrong result");
  }
}

// The kernel `run`, whose source can test the macro CORRECTED.
inline Kernel kernel_of(const Rig& rig, const char* source, bool corrected) {
  return rig.kernel(source, "run", corrected ? "-DCORRECTED=1" : "-DCORRECTED=0");
}

inline constexpr const char* numbering =
    "kernel void run(global int* out) { out[get_global_id(0)] = get_global_id(0); }";

// Runs a kernel whose one argument is to get each work-item's number.
inline void require_numbering(const Rig& rig, cl_kernel kernel, std::size_t count, const Sizes& local = {}) {
  const Mem out = rig.empty_buffer(count * sizeof(cl_int));
  set_arguments(kernel, out);
  rig.launch(kernel, {count}, local);
  require_result(rig.read<cl_int>(out), counting(count));
}

}  // namespace simtest
