// What the commands that start the simulator have in common.
#pragma once

#include <optional>

#include "cli/finding_options.hpp"
#include "icd/simulator_services.hpp"

namespace clmimic {

constexpr std::string_view simulator_library = "libclmimic-sim.so";

// Loads the library. Throws a Failure if it can't.
const SimulatorServices& simulator_services();

// All but the profile.
struct SimulatorOptions {
  FindingOptions findings;
  std::vector<std::string> faults;
  std::string seed;
  std::string vector_limit;
  std::string machine_code;
  // Empty for the default: none for a program, and settings::default_work_limit in sealed mode.
  std::string work_limit;
  std::string cache_dir;
  std::string cache_size;
  double wait_limit = settings::default_wait_limit;

  void declare(CommandLine& options);
  // Puts them into the environment. False if the simulator refuses them, which it has then explained.
  [[nodiscard]] bool apply(const std::string& profile) const;
  // For a replay, which takes only the findings and the faults. Throws a Failure if one is wrong.
  void apply_without_simulator() const;
  // The first option given that a real driver can't honour, or nothing. One that only the environment sets is meant for
  // other commands.
  [[nodiscard]] std::optional<std::string_view> option_needing_simulator() const;
  // The options for `run` that bear on what a program does.
  [[nodiscard]] std::vector<std::string> words(const std::string& profile) const;
};

}  // namespace clmimic
