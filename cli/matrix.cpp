#include <algorithm>
#include <ranges>

#include "cli/batch/batch.hpp"
#include "cli/batch/batch_options.hpp"
#include "cli/batch/text.hpp"
#include "cli/fault_watch.hpp"
#include "cli/matrix/table.hpp"
#include "cli/simulation.hpp"
#include "icd/report.hpp"

namespace clmimic {
namespace {

struct MatrixOptions {
  std::vector<std::string> profiles;
  SimulatorOptions simulator;
  BatchOptions batch;
  double time_limit = settings::default_run_time_limit;
  std::vector<std::string> program;
};

std::vector<std::string> one_for_each_vendor() {
  std::vector<std::string> profiles;
  for (const auto name : std::views::split(std::string_view(simulator_services().vendor_profiles()), list_separator)) {
    profiles.emplace_back(name.begin(), name.end());
  }
  return profiles;
}

int matrix(const MatrixOptions& options) {
  Batch batch(options.program, options.batch.jobs);
  const Shard shard(options.batch.shard);
  Runs runs;
  std::uint64_t number = 0;
  for (const std::string& profile : options.profiles.empty() ? one_for_each_vendor() : options.profiles) {
    if (profile.empty()) {
      throw Failure("--as needs a profile's name or its file's path");
    }
    if (!options.simulator.apply(profile)) {
      return exit_failure;
    }
    if (shard.has(number++)) {
      runs.emplace_back(profile);
    }
  }
  JunitFile junit(options.batch.junit, "matrix", options.program);
  if (runs.empty()) {
    junit.write();
    return 0;
  }

  const FaultWatch faults;
  auto next = runs.begin();
  batch.carry_out([&] { return next == runs.end() ? nullptr : &*next++; }, [](Run& /*ended*/) {},
                  Seconds(options.time_limit));
  print(table_of(runs, junit));
  junit.write();
  faults.report_unfired();
  if (batch.interrupt() != 0) {
    return 128 + batch.interrupt();
  }
  // Then it says nothing about the drivers: there is no such program, or it makes no OpenCL call.
  if (std::ranges::all_of(runs, [](const Run& run) { return run.status == exit_failure; })) {
    return exit_failure;
  }
  return std::ranges::all_of(runs, &Run::has_passed) ? 0 : exit_finding;
}

}  // namespace

Action matrix_command(CommandLine& options) {
  auto chosen = std::make_shared<MatrixOptions>();
  options.add_list(settings::profiles, "PROFILE", chosen->profiles);
  chosen->batch.declare(options);
  options.add_seconds(settings::run_time_limit, chosen->time_limit);
  chosen->simulator.declare(options);
  options.add_program(chosen->program);
  return [chosen] {
    // The table shows which drivers refuse what, and should not fail those that accept it.
    if (std::string& checks = chosen->simulator.findings.checks; checks.empty()) {
      checks = "-portability";
    }
    return matrix(*chosen);
  };
}

}  // namespace clmimic
