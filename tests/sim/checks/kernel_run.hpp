// Runs one kernel in a process of its own, under chosen checks.
#pragma once

#include <numeric>

#include "tests/sim/support/simulator.hpp"

namespace simtest {

// The kernel is `k(global int* a, global int* b)` with this body. `a` counts up from zero, and `b` holds zeros.
struct KernelRun {
  std::string body;
  Sizes global = {256};
  Sizes local = {64};
  std::string declarations = {};
  std::size_t elements = 4096;
  bool passes_one_buffer_twice = false;

  [[noreturn]] void run_and_exit(const char* checks) const {
    setenv("CLMIMIC_CHECK", checks, 1);
    {
      const Rig rig;
      std::vector<cl_int> values(elements);
      const Mem zeros = rig.buffer_of(values);
      std::iota(values.begin(), values.end(), 0);
      const Mem counting = rig.buffer_of(values);
      const Kernel kernel = rig.kernel(declarations +
                                           "kernel void k(global int* a, global int* b) {"
                                           "  int i = get_global_id(0), l = get_local_id(0), g = get_group_id(0);\n" +
                                           body + "\n}",
                                       "k", "-cl-std=CL3.0");
      set_arguments(kernel, counting, passes_one_buffer_twice ? counting : zeros);
      rig.launch(kernel, global, local);
    }
    std::exit(0);
  }
};

inline void expect_found(const char* checks, const KernelRun& run, const char* pattern) {
  EXPECT_EXIT(run.run_and_exit(checks), testing::ExitedWithCode(86), pattern) << run.body;
}

inline void expect_silent(const char* checks, const KernelRun& run) {
  EXPECT_EXIT(run.run_and_exit(checks), testing::ExitedWithCode(0), "^$") << run.body;
}

}  // namespace simtest
