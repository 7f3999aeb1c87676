// What the commands that start the simulator have in common.
#pragma once

#include "cli/finding_options.hpp"
#include "icd/simulator_services.hpp"

namespace clmimic {

constexpr std::string_view simulator_library = "libclmimic-sim.so";

// Loads the library. Throws a Failure if it can't.
const SimulatorServices& simulator_services();

// All but the profile.
struct SimulatorOptions {
  FindingOptions findings;
  std::string vector_limit;
  // Empty for the default: none for a program, and settings::default_work_limit in sealed mode.
  std::string work_limit;
  std::string cache_dir;
  std::string cache_size;
  double wait_limit = settings::default_wait_limit;

  void declare(CommandLine& options);
  // Puts them into the environment. False if the simulator refuses them, which it has then explained.
  [[nodiscard]] bool apply(const std::string& profile) const;
};

}  // namespace clmimic
