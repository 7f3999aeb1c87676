#include "cli/fault_watch.hpp"
#include "cli/launch.hpp"
#include "cli/seeds.hpp"
#include "icd/report.hpp"
#include "icd/run_status.hpp"

namespace clmimic {
namespace {

int run(const RunOptions& options) {
  Launch launch(simulator_library, false);
  launch.add_layer();
  // ocl-icd would move a platform with no devices to the end.
  Launch::set("OCL_ICD_PLATFORM_SORT", "none");
  if (!options.simulator.apply(options.profile)) {
    return exit_failure;
  }

  const RunStatus status;
  Launch::set(settings::run_status.variable, status.path());
  const FaultWatch faults;
  const Ending ending = launch.run(options.program);
  faults.report_unfired();
  if (status.flags().verdict() != 0) {
    if (!status.flags().has_shown_reason) {
      report(
          fmt::format("there was a {}, but the program had redirected its standard error; pytest shows it with -rP{}",
                      status.flags().has_finding ? "finding" : "failure",
                      status.flags().has_finding ? ", and --report FILE keeps it" : ""));
    }
    return status.flags().verdict();
  }
  if (!status.flags().has_loaded_driver && !launch.was_interrupted()) {
    throw Failure(launch.explain_never_loaded("simulator", ending));
  }
  return ending.shell_status();
}

}  // namespace

Action run_command(CommandLine& options) {
  auto chosen = std::make_shared<RunOptions>();
  options.add_text(settings::profile, "PROFILE", chosen->profile, false);
  chosen->simulator.declare(options);
  chosen->batch.declare(options);
  options.add_seconds(settings::run_time_limit, chosen->time_limit);
  options.add_program(chosen->program);
  return [chosen] { return asks_for_seeds(*chosen) ? run_seeds(*chosen) : run(*chosen); };
}

}  // namespace clmimic
