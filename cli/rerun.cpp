#include "replayer/rerun/rerun.hpp"

#include "cli/escaped_output.hpp"
#include "cli/launch.hpp"
#include "cli/simulation.hpp"
#include "cli/tolerance_option.hpp"
#include "icd/report.hpp"

namespace clmimic {
namespace {

struct RerunChoices {
  std::string trace;
  std::string profile;
  bool is_real = false;
  std::string platform;
  std::vector<std::string> sources;
  std::string build_options;
  std::string tolerance;
  bool ignores_data = false;
  double time_limit = settings::default_call_time_limit;
  SimulatorOptions simulator;
};

rerun::LoadedDriver load_simulator() {
  std::vector<std::string> problems;
  return {load_platforms({find_own_file(simulator_library)}, problems), simulator_services().impose_recorded_call};
}

rerun::LoadedDriver load_real_drivers(const std::string& choice) {
  const auto variable = [](const char* name) { return Setting{"", name, ""}.value(); };
  std::vector<std::string> problems;
  const std::vector<RealPlatform> platforms =
      load_platforms(find_driver_libraries(variable("OCL_ICD_FILENAMES"), variable("OCL_ICD_VENDORS")), problems);
  if (platforms.empty()) {
    problems.insert(problems.begin(), "this machine has no OpenCL driver that loads");
    throw Failure(fmt::to_string(fmt::join(problems, "\n  ")));
  }
  return {choice.empty() ? platforms : choose_platforms(platforms, choice)};
}

int rerun_file(const RerunChoices& choices) {
  if (choices.is_real && !choices.profile.empty()) {
    throw Failure("--as and --real cannot both be given");
  }
  if (const std::optional option = choices.simulator.option_needing_simulator(); option && choices.is_real) {
    throw Failure(fmt::format("{} needs the simulator, so it cannot go with --real", *option));
  }
  if (!choices.is_real && !choices.platform.empty()) {
    throw Failure("--platform picks a real driver, so it needs --real");
  }
  const Trace trace(choices.trace);
  rerun::RerunOptions options{
      .load_driver = load_simulator,
      .edits = {trace, choices.sources, choices.build_options},
      .tolerance = choices.tolerance.empty() ? values::Tolerance{} : values::Tolerance::parse(choices.tolerance),
      .compares_data = !choices.ignores_data,
      .time_limit = choices.time_limit};
  if (choices.is_real) {
    options.target = rerun::RerunOptions::Target::real_device;
    options.load_driver = [&] { return load_real_drivers(choices.platform); };
    const EscapedOutput output;
    return rerun::rerun_trace(trace, options);
  }
  if (!choices.profile.empty()) {
    options.target = rerun::RerunOptions::Target::profile;
  }
  Launch::set(settings::sealed.variable, "1");
  if (!choices.simulator.apply(choices.profile)) {
    return exit_failure;
  }
  // The simulator reads it only if some process of the trace uses a device.
  if (choices.profile.empty()) {
    Launch::set_path(settings::profile.variable, choices.trace);
  }
  return rerun::rerun_trace(trace, options);
}

}  // namespace

Action rerun_command(CommandLine& options) {
  auto chosen = std::make_shared<RerunChoices>();
  options.add_text(settings::trace, "FILE", chosen->trace, true);
  options.add_text(settings::profile, "PROFILE", chosen->profile, false);
  options.add_flag(settings::real, chosen->is_real);
  options.add_text(settings::platform, "PLATFORM", chosen->platform, false);
  options.add_list(settings::source, "[NAME=]PATH", chosen->sources);
  options.add_text(settings::build_options, "OPTIONS", chosen->build_options, false);
  add_tolerance_option(options, chosen->tolerance);
  options.add_flag(settings::ignore_results, chosen->ignores_data);
  options.add_seconds(settings::call_time_limit, chosen->time_limit);
  chosen->simulator.declare(options);
  return [chosen] { return rerun_file(*chosen); };
}

}  // namespace clmimic
