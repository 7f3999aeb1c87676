// Runs kernels on one driver in a child process, so that a crash or a hang is a result. The caller must never have
// called OpenCL itself.
#pragma once

#include <span>
#include <vector>

#include "tests/sim/random/kernel.hpp"

namespace random_kernels {

struct Driver {
  // An .icd file or a library.
  std::string path;
  std::string build_options;
};

struct Outcome {
  // Empty if the child ended well.
  std::string failure;
  // What it wrote to standard error.
  std::string log;
  // The rows, columns and counters of each kernel.
  std::vector<std::vector<std::uint32_t>> results;
};

// The kernels share one program.
Outcome run_kernels(const Driver& driver, std::span<const RandomKernel> kernels);

}  // namespace random_kernels
