#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ranges>

#include "cli/matrix/table.hpp"
#include "cli/simulation.hpp"
#include "icd/report.hpp"

namespace clmimic {
namespace {

struct MatrixOptions {
  std::vector<std::string> profiles;
  SimulatorOptions simulator;
  unsigned jobs = 0;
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

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int matrix(const MatrixOptions& options) {
  // Otherwise one of the launcher's own files would take its place, and be fed to the runs.
  if (fcntl(STDIN_FILENO, F_GETFD) < 0) {
    open("/dev/null", O_RDONLY);
  }
  Runs runs;
  for (const std::string& profile : options.profiles.empty() ? one_for_each_vendor() : options.profiles) {
    if (profile.empty()) {
      throw Failure("--as needs a profile's name or its file's path");
    }
    if (!options.simulator.apply(profile)) {
      return exit_failure;
    }
    runs.emplace_back(profile);
  }

  const int signal = carry_out(runs, {.program = options.program,
                                      .jobs = options.jobs == 0 ? usable_cores() : options.jobs,
                                      .time_limit = std::chrono::duration<double>(options.time_limit)});
  const std::string table = table_of(runs);
  if (std::fwrite(table.data(), 1, table.size(), stdout) != table.size() || std::fflush(stdout) != 0) {
    throw SystemFailure("cannot print the table", errno);
  }
  if (signal != 0) {
    return 128 + signal;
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
  options.add_count(settings::jobs, chosen->jobs);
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
