#include "icd/constants.hpp"
#include "icd/report.hpp"
#include "replayer/inspect/launch_arguments.hpp"
#include "replayer/inspect/report.hpp"
#include "traces/build_report.hpp"
#include "traces/call_text.hpp"
#include "traces/noted_finding.hpp"

namespace clmimic::inspect {
namespace {

using Rows = std::vector<std::string>;

constexpr std::size_t launches_shown = 8;
constexpr std::size_t explanation_lines_shown = 6;
constexpr std::size_t findings_shown = 10;
constexpr std::size_t finding_lines_shown = 20;
constexpr std::string_view margin = "               ";
constexpr std::string_view indent = "    ";

void print_rows(Output& out, std::string_view heading, const Rows& rows) {
  for (const std::string& row : rows) {
    add_row(out, std::exchange(heading, ""), row);
  }
}

Rows or_none(Rows rows) { return rows.empty() ? Rows{"none"} : std::move(rows); }

Rows note_rows(const Trace& trace, Topic topic) {
  Rows rows = trace.notes(topic);
  std::ranges::transform(rows, rows.begin(), printable);
  return rows;
}

std::string failure_text(const Trace& trace, const FirstFailure& failure) {
  std::string text =
      fmt::format("{} {}", call_label(trace, failure.process, failure.serial), spec_of(failure.call).name);
  if (!failure.kernel.kernel.empty()) {
    text += " of " + launch_label(failure.kernel.kernel, failure.kernel.number);
  }
  switch (failure.kind) {
    case FirstFailure::Kind::never_returned:
      return text + " never returned";
    case FirstFailure::Kind::cut_off:
      return text + " was in flight when a signal ended the program";
    case FirstFailure::Kind::failed_later:
      return text + " was accepted, and then failed with " + error_name(failure.status);
    case FirstFailure::Kind::fault:
      return text + " reported " + error_name(failure.status) + ", which means that earlier work failed";
    default:
      return text + " failed with " + error_name(failure.status) +
             (failure.was_survived() ? ", and the program carried on" : "");
  }
}

// The oldest is left out where there are many, as it is the least likely to be the cause.
void add_in_flight(std::string& out, std::string_view lead, const Trace& trace, const FirstFailure& failure) {
  const InFlight& in_flight = failure.in_flight;
  const std::span shown = std::span(in_flight.latest).last(std::min(in_flight.latest.size(), launches_shown));
  if (in_flight.count > shown.size()) {
    out += fmt::format(
        "{}in flight: {} earlier launch{}, from {} on\n", lead, fmt::group_digits(in_flight.count - shown.size()),
        in_flight.count - shown.size() == 1 ? "" : "es", call_label(trace, failure.process, in_flight.since));
  }
  for (const LaunchName& launch : shown) {
    out += fmt::format("{}in flight: {}, launched at {}\n", lead, launch_label(launch.kernel, launch.number),
                       call_label(trace, failure.process, launch.serial));
  }
}

void print_first_failure(Output& out, const Trace& trace, const FirstFailure& failure) {
  add_row(out, "First failure", failure_text(trace, failure));
  if (const auto& report = failure.report) {
    add_row(out, "",
            fmt::format("{} {} then reported {}", call_label(trace, failure.process, report->serial),
                        spec_of(report->call).name, error_name(report->status)));
  }
  add_in_flight(out.text, margin, trace, failure);
  const bool is_log = spec_of(failure.call).index_of(Role::options) != no_parameter;
  add_quoted_lines(out.text, fmt::format("{}{}", margin, is_log ? "| " : "the driver said: "), failure.explanation,
                   explanation_lines_shown);
}

// The first in full, and the headings of those after it.
void print_findings(Output& out, const Trace& trace) {
  const std::vector<NotedFinding> findings = findings_in(trace);
  for (std::size_t index = 0; index < std::min(findings.size(), findings_shown); ++index) {
    const NotedFinding& finding = findings[index];
    const std::string_view heading = std::string_view(finding.text).substr(0, finding.text.find('\n'));
    add_row(out, index == 0 ? "Findings" : "",
            fmt::format("at {}: {}", call_label(trace, finding.process, finding.serial), printable_line(heading)));
    if (index == 0 && heading.size() < finding.text.size()) {
      add_quoted_lines(out.text, margin, finding.text.substr(heading.size() + 1), finding_lines_shown);
    }
  }
  if (findings.size() > findings_shown) {
    add_row(out, "",
            fmt::format("and {} more, which --json lists", fmt::group_digits(findings.size() - findings_shown)));
  }
}

Rows failure_rows(const Trace& trace, const Summary::Failures& failures) {
  std::vector<std::pair<Summary::Failures::key_type, Summary::Failed>> in_order(failures.begin(), failures.end());
  std::ranges::sort(in_order, {}, [](const auto& each) { return std::pair(each.second.process, each.second.serial); });
  Rows rows;
  for (const auto& [what, failed] : in_order) {
    rows.push_back(fmt::format("{}: {}, {}, first at {}", spec_of(what.first).name, error_name(what.second),
                               counted(failed.times, "time"), call_label(trace, failed.process, failed.serial)));
  }
  return rows;
}

Rows kernel_rows(const Summary& summary) {
  Rows rows;
  for (const auto& [name, launches] : summary.launches_by_kernel) {
    if (launches != 0) {
      rows.push_back(fmt::format("{}: launched {}", printable(name), counted(launches, "time")));
    }
  }
  if (const std::size_t idle = summary.launches_by_kernel.size() - rows.size(); idle != 0) {
    rows.push_back(fmt::format("{} made and never launched", fmt::group_digits(idle)));
  }
  return rows;
}

void add_arguments(std::string& out, const std::vector<ArgumentText>& arguments) {
  for (const ArgumentText& argument : arguments) {
    const std::string_view gap = argument.type.empty() || argument.name.empty() ? "" : " ";
    const std::string_view equals = argument.type.empty() && argument.name.empty() ? "" : " = ";
    fmt::format_to(std::back_inserter(out), "{}argument {}: {}{}{}{}{}\n", indent, argument.index, argument.type, gap,
                   argument.name, equals, argument.value);
  }
}

void add_message(std::string& out, const Callback& message) {
  add_quoted_lines(out, "    the driver said: ", message.text.empty() ? "nothing" : message.text, SIZE_MAX);
}

}  // namespace

bool leads_with_failure(const Trace& trace, const Summary& summary) {
  const Ending& ending = trace.header().ending;
  const bool has_succeeded = ending.kind == Ending::Kind::exited && ending.number == 0;
  return summary.first_failure && (!has_succeeded || summary.first_failure->rank != FailureRank::query);
}

std::string failed_build_log(const Trace& trace, std::uint32_t process, const RecordedCall& recorded) {
  return is_build(recorded.call) && error_of(recorded) != CL_SUCCESS ? read_build_report(trace, process, recorded).log
                                                                     : "";
}

void print_summary(Output& out, const Trace& trace, const Survey& survey) {
  const Summary& summary = survey.summary;
  Rows programs;
  for (const auto& [origin, count] : summary.programs) {
    programs.push_back(fmt::format("{} from {}", count, printable(origin)));
  }
  Rows unfinished;
  for (const Summary::Unfinished& call : summary.unfinished) {
    unfinished.push_back(
        fmt::format("{} at {}", spec_of(call.call).name, call_label(trace, call.process, call.serial)));
  }

  print_rows(out, "Platforms", or_none(note_rows(trace, Topic::platform)));
  print_rows(out, "Devices", or_none(note_rows(trace, Topic::device)));
  add_row(out, "Calls",
          fmt::format("{}, with {}, on {} in {} process{}", fmt::group_digits(summary.calls),
                      counted(summary.commands, "command"), counted(summary.threads, "thread"),
                      trace.processes().size(), trace.processes().size() == 1 ? "" : "es"));
  print_rows(out, "Programs", or_none(programs));
  print_rows(out, "Kernels", or_none(kernel_rows(summary)));
  add_row(out, "Data",
          fmt::format("{} to the device, {} back, in a trace of {}{}", counted(summary.bytes_uploaded, "byte"),
                      counted(summary.bytes_downloaded, "byte"), counted(trace.file().size(), "byte"),
                      summary.bytes_dropped == 0
                          ? ""
                          : fmt::format("; the contents of {} were dropped", counted(summary.bytes_dropped, "byte"))));
  print_rows(out, "Not recorded", note_rows(trace, Topic::unrecorded));
  print_rows(out, "Failed calls", or_none(failure_rows(trace, summary.failures)));
  print_rows(out, "Failed later", failure_rows(trace, summary.late_failures));
  print_rows(out, "Unfinished", unfinished);
  if (summary.messages != 0) {
    add_row(out, "Driver", fmt::format("sent {}, which --failed shows", counted(summary.messages, "message")));
  }
  if (leads_with_failure(trace, summary)) {
    print_first_failure(out, trace, *summary.first_failure);
  }
  print_findings(out, trace);
  add_row(out, "Ending", "the program " + ending_text(trace.header().ending));
  if (const std::string shortfall = shortfall_of(trace, survey); !shortfall.empty()) {
    add_row(out, "Incomplete", printable(shortfall));
  }
}

std::uint64_t print_calls(Output& out, const Trace& trace, const Survey& survey, const Filter& filter) {
  const bool names_threads = survey.summary.threads > trace.processes().size();
  const std::optional<FirstFailure>& first = survey.summary.first_failure;
  LaunchArguments arguments(trace);
  std::uint64_t printed = 0;
  const auto print_call = [&](const Selected& selected) {
    const RecordedCall& recorded = selected.recorded;
    out.text.append(call_label(trace, selected.process, recorded.serial)).push_back(' ');
    if (names_threads) {
      out.text.append("[thread ").append(fmt::format_int(recorded.thread).c_str()).append("] ");
    }
    CallText(out.text, selected.names, recorded, selected.launch).add_line();
    out.text += '\n';
    if (filter.kernel) {
      add_arguments(out.text, arguments.of(selected));
    }
    if (has_gone_wrong(recorded)) {
      std::ranges::for_each(recorded.notifications, [&](const Callback& message) { add_message(out.text, message); });
      add_quoted_lines(out.text, "    | ", failed_build_log(trace, selected.process, recorded), SIZE_MAX);
      if (first && first->process == selected.process && first->last_serial() == recorded.serial) {
        add_in_flight(out.text, indent, trace, *first);
      }
    }
    ++printed;
    out.flush_if_full();
  };
  const auto print_last_message = [&](std::uint32_t process, const Callback& message) {
    out.text += fmt::format("After the last call{}:\n",
                            trace.processes().size() > 1 ? fmt::format(" of process {}", process) : "");
    add_message(out.text, message);
    ++printed;
  };
  select_calls(trace, survey, filter, {print_call, print_last_message, [&] { out.flush(); }});
  return printed;
}

}  // namespace clmimic::inspect
