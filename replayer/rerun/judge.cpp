#include "replayer/rerun/judge.hpp"

#include <ranges>

#include "icd/constants.hpp"
#include "icd/report.hpp"
#include "replayer/rerun/faults.hpp"
#include "traces/stored_survey.hpp"

namespace clmimic::rerun {
namespace {

constexpr std::size_t most_lines_of_log = 40;

bool builds(CallId call) { return spec_of(call).index_of(Role::options) != no_parameter; }

std::vector<std::string> log_lines(std::string_view log) {
  std::vector<std::string> lines;
  for (const auto line : std::views::split(log, '\n')) {
    if (lines.size() == most_lines_of_log) {
      lines.emplace_back("| ...");
      break;
    }
    if (!line.empty()) {
      lines.push_back("| " + printable({line.begin(), line.end()}));
    }
  }
  return lines;
}

}  // namespace

bool must_succeed(const script::Issue& step) {
  if (step.is_added) {
    // A wait also fails for a command that failed in the recording.
    const CallKind kind = spec_of(step.id).kind;
    return kind == CallKind::create || kind == CallKind::command || builds(step.id);
  }
  return step.status == CL_SUCCESS || step.event || step.block != 0;
}

Judge::Course Judge::hear_call(const script::Issue& step, cl_int status, const std::string& log) {
  const bool is_as_recorded = status == step.status.value_or(CL_SUCCESS);
  if (status == CL_SUCCESS && is_as_recorded && !step.never_returned) {
    return Course::go_on;
  }
  if (job_.simulator.has_failure) {
    return Course::stop;
  }
  const Course after_failure = status != CL_SUCCESS && must_succeed(step) ? Course::stop : Course::go_on;
  if (is_winding_down_) {
    fault_->here = fault_->here == CL_SUCCESS && tells_of_fault(step.id, status) ? status : fault_->here;
    return after_failure;
  }
  const std::string call = job_.call_text(step.named_call(), step.serial);
  if (step.never_returned) {
    unfinished_call_ = unfinished_call_.value_or(call);
    return Course::go_on;
  }
  const Outcome outcome{call + " returned", step.status.value_or(CL_SUCCESS), status};
  const bool is_cancellation = is_as_recorded && status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  if (tells_of_fault(step.id, outcome.recorded) && !is_cancellation && !step.has_invalid_queue) {
    return hear_fault(outcome);
  }
  const bool is_edited_build = builds(step.id) && job_.options.edits.was_last_build_edited() && status != CL_SUCCESS;
  if (is_edited_build && after_failure == Course::go_on) {
    std::vector<std::string> lines = log_lines(log);
    lines.insert(lines.begin(), fmt::format("with the edit, {} {}", outcome.subject, error_name(status)));
    tell(lines, job_.board.more_statuses);
    return Course::stop;
  }
  if (is_as_recorded) {
    hear_same_refusal(step, outcome, log);
  }
  if (is_as_recorded || (!step.status && after_failure == Course::go_on)) {
    return Course::go_on;
  }
  if (status == CL_SUCCESS && !job_.options.edits.is_empty()) {
    mended_ = mended_.value_or(outcome);
    is_reference_ = is_reference_ && spec_of(step.id).kind != CallKind::command;
  } else if (!(job_.simulator.has_finding && tells_of_fault(step.id, status))) {
    const bool follows_build =
        builds(step.id) || step.id == CallId::clCreateKernel || step.id == CallId::clCreateKernelsInProgram;
    hear_other_status(outcome, log_lines(follows_build ? log : ""));
  }
  return after_failure;
}

Judge::Course Judge::hear_command(const script::ExpectStatus& step, cl_int status) {
  if (status == step.status || is_winding_down_) {
    return Course::go_on;
  }
  const Outcome outcome{"the command of " + job_.call_text(step.call, step.serial) + " ended with", step.status,
                        status};
  if (status == CL_COMPLETE) {
    return hear_fault(outcome);
  }
  // Drivers give a failed command any negative status that they like.
  if (step.status == CL_COMPLETE) {
    hear_other_status(outcome);
  }
  return Course::go_on;
}

// Correct programs provoke errors too, so one counts only if the program did not get over it.
void Judge::hear_same_refusal(const script::Issue& step, const Outcome& outcome, const std::string& log) {
  if (!first_failure_) {
    const auto failure = survey_of(job_.trace).summary.first_failure;
    const bool counts = failure && failure->process == job_.process &&
                        (failure->rank == FailureRank::grave || job_.trace.header().ending.shell_status() != 0);
    first_failure_ = counts ? failure->serial : ~Serial{0};
  }
  if (step.serial == *first_failure_) {
    std::vector<std::string> lines = log_lines(builds(step.id) ? log : "");
    lines.insert(lines.begin(), fmt::format("the recorded failure happens here too: {} {}", outcome.subject,
                                            error_name(outcome.here)));
    report(fmt::to_string(fmt::join(lines, "\n  ")));
  }
}

// All that the recording has after a fault is that fault's consequences.
Judge::Course Judge::hear_fault(Outcome outcome) {
  fault_ = std::move(outcome);
  is_reference_ = false;
  is_winding_down_ = true;
  return Course::wind_down;
}

void Judge::hear_other_status(const Outcome& outcome, const std::vector<std::string>& more_lines) {
  std::vector<std::string> lines{fmt::format("{} {} here, and {} in the recording", outcome.subject,
                                             error_name(outcome.here), error_name(outcome.recorded))};
  lines.insert(lines.end(), more_lines.begin(), more_lines.end());
  tell(lines, job_.board.more_statuses);
}

void Judge::hear_difference(Serial command, const std::vector<std::string>& lines) {
  if (!spoilt_from_) {
    spoilt_from_ = first_spoilt_call(job_.trace, job_.process).value_or(~Serial{0});
  }
  if (command < *spoilt_from_) {
    tell(lines, job_.board.more_results);
  }
}

void Judge::tell(const std::vector<std::string>& lines, std::atomic<std::uint64_t>& count) {
  if (job_.board.has_difference.exchange(true)) {
    ++count;
  } else {
    report(fmt::to_string(fmt::join(lines, "\n  ")));
  }
}

void Judge::conclude() {
  const bool has_finding = job_.simulator.has_finding;
  const bool has_edits = !job_.options.edits.is_empty();
  const bool is_clean = !has_finding && !job_.simulator.has_failure && !job_.board.has_difference;
  if (fault_) {
    const std::string recorded = fmt::format("{} {}", fault_->subject, error_name(fault_->recorded));
    if (has_finding || job_.simulator.has_failure) {
      report("in the recording, " + recorded);
    } else if (fault_->here != CL_SUCCESS) {
      report(fmt::format("the recorded failure {}: {}", has_edits ? "still happens" : "happens here too", recorded));
      job_.board.has_difference = job_.board.has_difference || has_edits;
    } else if (has_edits) {
      report(fmt::format("the recorded failure no longer happens: {} in the recording", recorded));
    } else {
      const bool has_checks = job_.options.target != RerunOptions::Target::real_device;
      hear_other_status(*fault_, has_checks
                                     ? std::vector<std::string>{"no check found a cause; --check all runs more of them"}
                                     : std::vector<std::string>{});
    }
  } else if (mended_ && is_clean) {
    report(fmt::format("the recorded failure no longer happens: {} {} in the recording", mended_->subject,
                       error_name(mended_->recorded)));
  } else if (unfinished_call_ && has_edits && is_clean) {
    report(
        fmt::format("the recorded failure no longer happens: {} never returned in the recording", *unfinished_call_));
  } else if (unfinished_call_) {
    report(fmt::format("in the recording, {} never returned{}", *unfinished_call_, is_clean ? "; here it did" : ""));
  }
}

}  // namespace clmimic::rerun
