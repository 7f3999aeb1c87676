#include <chrono>

#include "cli/fault_watch.hpp"
#include "cli/launch.hpp"
#include "cli/simulation.hpp"
#include "icd/checks.hpp"
#include "icd/report.hpp"
#include "icd/run_status.hpp"
#include "replayer/leftovers.hpp"
#include "replayer/on_miss.hpp"

namespace clmimic {
namespace {

struct ReplayOptions {
  std::string trace;
  bool partial = false;
  bool cold = false;
  std::string on_miss;
  // Its findings and its wait limit are a plain replay's too.
  SimulatorOptions simulator;
  std::vector<std::string> ignored_arguments;
  std::vector<std::string> ignored_bytes;
  std::vector<std::string> program;
};

// A parent may wait for ever for a child that a divergence has ended, as a pool of workers does.
class StuckWatch {
 public:
  StuckWatch(const Scoreboard& scoreboard, double limit) : scoreboard_(scoreboard), limit_(limit) {}

  bool operator()() {
    std::uint64_t calls = 0;
    for (const Scoreboard::Score& score : scoreboard_.scores()) {
      calls += score.calls;
    }
    const auto now = std::chrono::steady_clock::now();
    if (std::exchange(calls_, calls) != calls || scoreboard_.verdict() == 0) {
      last_call_ = now;
    }
    const bool is_stuck = now - last_call_ > limit_;
    if (is_stuck) {
      report("ending the program, which has made no OpenCL call since one of its processes was stopped");
    }
    return is_stuck;
  }

 private:
  const Scoreboard& scoreboard_;
  std::chrono::duration<double> limit_;
  std::uint64_t calls_ = UINT64_MAX;
  std::chrono::steady_clock::time_point last_call_;
};

std::string joined(const std::vector<std::string>& values) {
  return fmt::format("{}", fmt::join(values, std::string(1, list_separator)));
}

int replay(const ReplayOptions& options) {
  Launch::set(settings::ignore_arg.variable, joined(options.ignored_arguments));
  Launch::set(settings::ignore_bytes.variable, joined(options.ignored_bytes));
  const bool simulates = should_simulate_misses(options.on_miss);
  Launch::set(settings::on_miss.variable, options.on_miss);
  if (!simulates) {
    options.simulator.apply_without_simulator();
  } else if (!options.simulator.apply("")) {
    return exit_failure;
  }
  const bool needs_layer = is_enabled(Check::failed_call) || !options.simulator.faults.empty();
  const Exemptions exemptions = Exemptions::from_environment();
  const Trace trace(options.trace);
  if (trace.is_damaged()) {
    report(fmt::format("only part of '{}' can be replayed: {}", options.trace, trace.shortfall()));
  }

  Launch launch("libclmimic-replay.so", options.cold);
  if (needs_layer) {
    launch.add_layer();
  }
  const Scoreboard scoreboard;
  Launch::set(settings::trace.variable, std::filesystem::absolute(options.trace).native());
  Launch::set(settings::scoreboard.variable, scoreboard.path());
  Launch::set(settings::partial.variable, options.partial ? "1" : "");
  Launch::set(settings::wait_limit.variable, std::to_string(options.simulator.wait_limit));
  Launch::set(settings::record_to.variable, "");
  // The trace has the platforms in the order that the recorded program saw, under whichever loader that was.
  Launch::set("OCL_ICD_PLATFORM_SORT", "none");

  std::optional<RunStatus> simulated;
  if (simulates) {
    Launch::set(settings::run_status.variable, simulated.emplace().path());
  }

  const FaultWatch faults;
  const Ending ending = launch.run(options.program, StuckWatch(scoreboard, options.simulator.wait_limit));
  faults.report_unfired();
  if (scoreboard.verdict() != 0) {
    return scoreboard.verdict();
  }
  if (scoreboard.has_finding()) {
    return exit_finding;
  }
  if (simulated && simulated->flags().verdict() != 0) {
    return simulated->flags().verdict();
  }
  if (launch.was_interrupted()) {
    return ending.shell_status();
  }
  if (scoreboard.scores().empty()) {
    throw Failure(launch.explain_never_loaded("replayer", ending));
  }
  if (const auto leftovers = options.partial ? std::nullopt : find_leftovers(trace, exemptions, scoreboard)) {
    report(*leftovers + "\n  --partial allows this");
    return exit_finding;
  }
  return ending.shell_status();
}

}  // namespace

Action replay_command(CommandLine& options) {
  auto chosen = std::make_shared<ReplayOptions>();
  options.add_text(settings::trace, "FILE", chosen->trace, true);
  options.add_text(settings::on_miss, "fail|simulate", chosen->on_miss, false);
  options.add_flag(settings::partial, chosen->partial);
  options.add_flag(settings::cold, chosen->cold);
  chosen->simulator.declare(options);
  options.add_list(settings::ignore_arg, "KERNEL:ARG", chosen->ignored_arguments);
  options.add_list(settings::ignore_bytes, "KERNEL:ARG:OFFSET:LENGTH", chosen->ignored_bytes);
  options.add_program(chosen->program);
  return [chosen] { return replay(*chosen); };
}

}  // namespace clmimic
