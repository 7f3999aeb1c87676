// `clmimic run` for a range of seeds.
#pragma once

#include "cli/batch/batch_options.hpp"
#include "cli/simulation.hpp"

namespace clmimic {

struct RunOptions {
  std::string profile;
  SimulatorOptions simulator;
  // These two are for a range.
  BatchOptions batch;
  double time_limit = settings::default_run_time_limit;
  std::vector<std::string> program;
};

bool asks_for_seeds(const RunOptions& options);
// Returns the exit status.
int run_seeds(RunOptions options);

}  // namespace clmimic
