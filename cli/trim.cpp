#include "replayer/trim/trim.hpp"

#include "cli/command.hpp"
#include "icd/report.hpp"
#include "traces/stored_survey.hpp"
#include "traces/trace_output.hpp"

namespace clmimic {
namespace {

namespace fs = std::filesystem;

struct TrimOptions {
  std::string trace;
  std::string output;
  std::string keep;
  bool drops_data = false;
  bool force = false;
};

std::string damage_text(const TrimOptions& options, const std::string& cause) {
  return fmt::format("only part of '{}' could be read: {}", printable(options.trace), cause);
}

std::optional<trim::Goal> find_goal(const Trace& trace, const Survey& survey, const TrimOptions& options) {
  const auto& failure = survey.summary.first_failure;
  if (!options.keep.empty()) {
    return trim::launch_goal(trace, survey, options.keep);
  }
  if (const std::vector findings = findings_in(trace); !findings.empty()) {
    return trim::finding_goal(trace, findings.front());
  }
  if (options.drops_data && (!failure || failure->rank == FailureRank::query)) {
    return std::nullopt;
  }
  return trim::first_failure_goal(trace, survey);
}

// `all` is a built-in function, so no kernel has that name.
std::optional<trim::Goal> chosen_goal(const Trace& trace, const TrimOptions& options) {
  if (options.keep == "all") {
    return std::nullopt;
  }
  const Survey survey = survey_of(trace);
  const std::string damage = trace.is_damaged() ? trace.shortfall() : survey.damage;
  try {
    return find_goal(trace, survey, options);
  } catch (const Failure& absence) {
    throw Failure(damage.empty() ? absence.what()
                                 : fmt::format("{}\n  in that part, {}", damage_text(options, damage), absence.what()));
  }
}

// A crash or an error that has been cut away must not be laid at the door of what is left.
Ending ending_for(const Trace& trace, const std::optional<trim::Goal>& goal) {
  const Ending ending = trace.header().ending;
  return !goal || goal->has_failure || ending.kind == Ending::Kind::exited ? ending : Ending();
}

int trim_trace(const TrimOptions& options) {
  const Trace trace(options.trace);
  if (std::error_code missing; fs::equivalent(options.trace, options.output, missing)) {
    throw Failure(fmt::format("'{}' is the trace to read; write to another file", printable(options.output)));
  }
  const std::optional<trim::Goal> goal = chosen_goal(trace, options);

  TraceOutput output(options.output, options.force);
  TraceSink sink(output.staged_path().empty() ? output.path() : output.staged_path(), "");
  sink.throw_failures();
  trim::write_trimmed(trace, goal, options.drops_data, sink);
  std::ignore = output.finish(ending_for(trace, goal));

  const Trace trimmed(output.path());
  report(fmt::format("kept {} of {}{}{}: {} has {}, of {}", fmt::group_digits(count_calls(trimmed)),
                     counted(count_calls(trace), "call"), goal ? " for " + goal->description : "",
                     options.drops_data ? ", without the contents of buffers" : "", printable(options.output),
                     counted(trimmed.file().size(), "byte"), fmt::group_digits(trace.file().size())));
  if (goal && goal->has_other_suspects) {
    report(
        "the failure is kept too, though other launches were in flight; `clmimic rerun` shows whether this one causes "
        "it");
  }
  if (trace.is_damaged()) {
    throw Failure(damage_text(options, trace.shortfall()));
  }
  return 0;
}

}  // namespace

Action trim_command(CommandLine& options) {
  auto chosen = std::make_shared<TrimOptions>();
  options.add_text(settings::trace, "FILE", chosen->trace, true);
  options.add_text(settings::output, "FILE", chosen->output, true);
  options.add_text(settings::keep, "KERNEL[@N]|CALL|all", chosen->keep, false);
  options.add_flag(settings::drop_data, chosen->drops_data);
  options.add_flag(settings::force, chosen->force);
  return [chosen] { return trim_trace(*chosen); };
}

}  // namespace clmimic
