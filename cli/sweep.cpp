#include <algorithm>
#include <list>

#include "cli/batch/text.hpp"
#include "cli/fault_watch.hpp"
#include "cli/launch.hpp"
#include "cli/simulation.hpp"
#include "cli/sweep/results.hpp"

namespace clmimic {
namespace {

struct SweepOptions {
  std::string profile;
  SimulatorOptions simulator;
  BatchOptions batch;
  std::vector<std::string> calls;
  std::vector<std::string> more_results;
  // Zero until it is known how long the program takes.
  double time_limit = 0;
  std::vector<std::string> program;
};

Seconds time_limit_of_case(const SweepOptions& options, const Baseline& baseline, unsigned jobs) {
  // A clean run had all the cores, which cases share.
  const unsigned slowdown = std::max(10U, 3 * jobs);
  return options.time_limit != 0 ? Seconds(options.time_limit) : Seconds(5) + slowdown * baseline.longest_duration();
}

// Unless the user has said just which checks to make.
SimulatorOptions with_leaks(SimulatorOptions simulator) {
  std::string& checks = simulator.findings.checks;
  if (checks.empty() || checks.starts_with('-')) {
    checks.insert(0, checks.empty() ? "default,leaks" : "default,leaks,");
  }
  return simulator;
}

std::string repetition_of(const SweepCase& subject, Verdict verdict, const SweepOptions& options) {
  SimulatorOptions simulator = verdict == Verdict::leaked ? with_leaks(options.simulator) : options.simulator;
  simulator.faults.insert(simulator.faults.begin(), subject.rule);
  return run_command_text(simulator.words(options.profile), options.program);
}

using CaseList = std::vector<const SweepCase*>;

struct Trial {
  const SweepOptions& options;
  Batch& batch;
  const Baseline& baseline;
  SweepResults& results;

  // Returns the cases that must run again alone, since a program with a lock file or a port may refuse to run beside
  // itself.
  CaseList run(const CaseList& cases) const {
    const std::string other_rules(settings::fail.value());
    std::list<CaseRun> active;
    CaseList unsettled;
    auto next = cases.begin();
    const auto conclude = [&](const CaseRun& run) {
      const Judgement judgement = judge(run, baseline);
      if (judgement.verdict == Verdict::unreached && batch.jobs() > 1) {
        unsettled.push_back(&run.subject);
      } else {
        results.add(run, judgement, repetition_of(run.subject, judgement.verdict, options));
      }
    };
    batch.carry_out([&] { return next == cases.end() ? nullptr : &active.emplace_back(**next++, other_rules); },
                    [&](Run& ended) {
                      if (ended.stop != Run::Stop::interrupt) {
                        conclude(static_cast<CaseRun&>(ended));
                      }
                      active.remove_if([&](const Run& run) { return &run == &ended; });
                    },
                    time_limit_of_case(options, baseline, batch.jobs()));
    return unsettled;
  }
};

int sweep(const SweepOptions& options) {
  if (!options.simulator.findings.report.empty()) {
    throw Failure("a sweep's findings are part of its cases; use --junit in place of --report");
  }
  Batch batch(options.program, options.batch.jobs);
  const CaseChoice choice(options.calls, options.more_results, Shard(options.batch.shard));
  if (!with_leaks(options.simulator).apply(options.profile)) {
    return exit_failure;
  }
  Launch::set(settings::report_root.variable, std::filesystem::current_path().native());
  JunitFile junit(options.batch.junit, "sweep", options.program);

  const FaultWatch faults;
  const Baseline baseline(batch, Seconds(std::max(options.time_limit, settings::default_run_time_limit)));
  faults.report_unfired();
  const bool has_findings = baseline.report_shortcomings();

  const std::vector<SweepCase> cases = choice.cases_for(baseline.sites());
  SweepResults results(cases, junit);
  const Trial trial{options, batch, baseline, results};
  CaseList all;
  std::ranges::transform(cases, std::back_inserter(all), [](const SweepCase& each) { return &each; });
  const CaseList unreached = trial.run(all);
  batch.run_one_at_a_time();
  trial.run(unreached);
  results.finish();
  if (batch.interrupt() != 0) {
    return 128 + batch.interrupt();
  }
  return has_findings || results.has_failure() ? exit_finding : 0;
}

}  // namespace

Action sweep_command(CommandLine& options) {
  auto chosen = std::make_shared<SweepOptions>();
  options.add_text(settings::profile, "PROFILE", chosen->profile, false);
  options.add_list(settings::swept_calls, "PATTERN", chosen->calls);
  options.add_list(settings::swept_results, "RESULT", chosen->more_results);
  chosen->batch.declare(options);
  options.add_seconds(settings::case_time_limit, chosen->time_limit);
  chosen->simulator.declare(options);
  options.add_program(chosen->program);
  return [chosen] { return sweep(*chosen); };
}

}  // namespace clmimic
