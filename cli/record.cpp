#include "cli/command.hpp"
#include "cli/fault_watch.hpp"
#include "cli/launch.hpp"
#include "cli/simulation.hpp"
#include "icd/report.hpp"
#include "icd/run_status.hpp"
#include "traces/summary.hpp"
#include "traces/trace_output.hpp"

namespace clmimic {
namespace {

struct RecordOptions {
  std::string output;
  bool force = false;
  bool cold = false;
  std::string platform;
  std::string profile;
  SimulatorOptions simulator;
  std::vector<std::string> program;
};

std::string where_recorded(const Trace& trace) {
  if (const auto devices = trace.notes(Topic::device); !devices.empty()) {
    return fmt::format("on {}", fmt::join(devices, " and "));
  }
  const auto platforms = trace.notes(Topic::platform);
  return platforms.empty() ? "with no OpenCL platform to be found"
                           : fmt::format("that used no device of {}", fmt::join(platforms, " or "));
}

void report_contents(const Trace& trace, const std::string& name) {
  std::uint64_t calls = 0;
  for (const RecordedProcess& process : trace.processes()) {
    calls += process.calls;
  }
  report(fmt::format("recorded {} {} to {}", counted(calls, "call"), printable(where_recorded(trace)), name));
  for (const std::string& feature : trace.notes(Topic::unrecorded)) {
    report(
        fmt::format("the program used {}, which could not be recorded; a replay will stop there", printable(feature)));
  }
  if (const std::size_t binaries = count_binaries_without_source(trace); binaries != 0) {
    report(
        fmt::format("{} came from a binary, so the trace has no source for it and replays only where the program has "
                    "the same cache; --cold gives it an empty one",
                    counted(binaries, "program")));
  }
}

void point_recorder_at_real_drivers() {
  // Inside another recording, the loader's variables already lead to the recorder.
  if (settings::record_to.value().empty()) {
    Launch::set(settings::real_vendors.variable, Setting{"", "OCL_ICD_VENDORS", ""}.value());
    Launch::set(settings::real_filenames.variable, Setting{"", "OCL_ICD_FILENAMES", ""}.value());
  }
}

void point_recorder_at_simulator(const RunStatus& status) {
  const std::filesystem::path simulator = find_own_file(simulator_library);
  Launch::set(settings::real_vendors.variable, simulator.native());
  Launch::set(settings::real_filenames.variable, "");
  Launch::set(settings::run_status.variable, status.path());
  Launch::add_layer(simulator);
}

int record(const RecordOptions& options) {
  point_recorder_at_real_drivers();
  Launch launch("libclmimic-record.so", options.cold);
  std::optional<RunStatus> simulation;
  if (!options.profile.empty()) {
    if (!options.simulator.apply(options.profile)) {
      return exit_failure;
    }
    point_recorder_at_simulator(simulation.emplace());
  } else if (const std::optional option = options.simulator.option_needing_simulator()) {
    throw Failure(fmt::format("{} needs the simulator, so it goes only with --as", *option));
  }
  const FaultWatch faults;
  TraceOutput output(options.output, options.force);
  Launch::set(settings::record_to.variable, output.path().native());
  Launch::set(settings::staged_trace.variable, output.staged_path().native());
  Launch::set(settings::platform.variable, options.platform);
  if (!options.platform.empty()) {
    Launch::set("OCL_ICD_DEFAULT_PLATFORM", "");
  }

  const Ending ending = launch.run(options.program);
  faults.report_unfired();
  const FileHeader header = output.header();
  if (header.stopped_by == no_such_platform && header.processes == 1) {
    throw Failure("nothing was recorded");
  }
  if (header.processes == 0 && header.stopped_by != 0 && !output.staged_path().empty()) {
    throw SystemFailure(fmt::format("nothing could be recorded to {}", options.output),
                        static_cast<int>(header.stopped_by));
  }
  if (header.processes == 0 && header.stopped_by == 0) {
    report(launch.explain_never_loaded("recorder", ending));
    return launch.was_interrupted() ? ending.shell_status() : exit_failure;
  }
  const bool is_finished = output.finish(ending);
  const Trace trace(output.path());
  if (const std::string shortfall = trace.shortfall(); !shortfall.empty()) {
    throw Failure(fmt::format("{} is incomplete: {}; the program {}", options.output, shortfall, ending_text(ending)));
  }
  report_contents(trace, options.output);
  if (!is_finished) {
    report("a process that the program started is still running, and still recording");
  }
  return simulation && simulation->flags().verdict() != 0 ? simulation->flags().verdict() : ending.shell_status();
}

}  // namespace

Action record_command(CommandLine& options) {
  auto chosen = std::make_shared<RecordOptions>();
  options.add_text(settings::output, "FILE", chosen->output, true);
  options.add_flag(settings::force, chosen->force);
  options.add_flag(settings::cold, chosen->cold);
  options.add_text(settings::platform, "INDEX|NAME", chosen->platform, false);
  options.add_text(settings::recorded_profile, "PROFILE", chosen->profile, false);
  chosen->simulator.declare(options);
  options.add_program(chosen->program);
  return [chosen] { return record(*chosen); };
}

}  // namespace clmimic
