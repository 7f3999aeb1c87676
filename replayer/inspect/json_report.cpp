#include <nlohmann/json.hpp>

#include "icd/constants.hpp"
#include "icd/report.hpp"
#include "replayer/inspect/json.hpp"
#include "replayer/inspect/launch_arguments.hpp"
#include "replayer/inspect/report.hpp"
#include "traces/call_text.hpp"
#include "traces/noted_finding.hpp"

namespace clmimic::inspect {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) { return json.dump(-1, ' ', true, Json::error_handler_t::replace); }

Json failures_json(const Summary::Failures& failures) {
  Json list = Json::array();
  for (const auto& [what, failed] : failures) {
    list.push_back({{"call", spec_of(what.first).name},
                    {"error", error_name(what.second)},
                    {"times", failed.times},
                    {"process", failed.process},
                    {"first", failed.serial}});
  }
  return list;
}

std::string_view kind_name(FirstFailure::Kind kind) {
  switch (kind) {
    case FirstFailure::Kind::fault:
      return "fault";
    case FirstFailure::Kind::cut_off:
      return "cut off";
    case FirstFailure::Kind::failed_later:
      return "failed later";
    case FirstFailure::Kind::never_returned:
      return "never returned";
    default:
      return "refused";
  }
}

Json first_failure_json(const FirstFailure& failure) {
  Json in_flight = Json::array();
  for (const LaunchName& launch : failure.in_flight.latest) {
    in_flight.push_back({{"number", launch.serial}, {"kernel", launch.kernel}, {"launch", launch.number}});
  }
  const auto& report = failure.report;
  return {{"process", failure.process},
          {"number", failure.serial},
          {"call", spec_of(failure.call).name},
          {"kind", kind_name(failure.kind)},
          {"error", failure.status == CL_SUCCESS ? Json() : Json(error_name(failure.status))},
          {"carried_on", failure.was_survived()},
          {"kernel", failure.kernel.kernel.empty() ? Json() : Json(failure.kernel.kernel)},
          {"launch", failure.kernel.number == 0 ? Json() : Json(failure.kernel.number)},
          {"reported_by", !report ? Json()
                                  : Json{{"number", report->serial},
                                         {"call", spec_of(report->call).name},
                                         {"error", error_name(report->status)}}},
          {"launches_in_flight", failure.in_flight.count},
          {"in_flight", in_flight},
          {"explanation", failure.explanation}};
}

Json findings_json(const Trace& trace) {
  Json list = Json::array();
  for (const NotedFinding& finding : findings_in(trace)) {
    list.push_back({{"process", finding.process}, {"number", finding.serial}, {"text", finding.text}});
  }
  return list;
}

// An ordered object searches all its keys for each new one, and a trace may have very many kernels.
template <typename Counts>
Json counts_json(const Counts& counts) {
  Json::object_t object;
  for (const auto& [name, count] : counts) {
    object.emplace_back(name, count);
  }
  return object;
}

Json summary_json(const Trace& trace, const Survey& survey) {
  const Summary& summary = survey.summary;
  std::uint64_t launches = 0;
  for (const auto& [kernel, count] : summary.launches_by_kernel) {
    launches += count;
  }
  Json unfinished = Json::array();
  for (const Summary::Unfinished& call : summary.unfinished) {
    unfinished.push_back(spec_of(call.call).name);
  }
  const bool has_ended = trace.header().ending.kind != Ending::Kind::unknown;
  const std::string shortfall = shortfall_of(trace, survey);
  return {{"version", trace.header().version},
          {"platforms", trace.notes(Topic::platform)},
          {"devices", trace.notes(Topic::device)},
          {"processes", trace.processes().size()},
          {"threads", summary.threads},
          {"calls", summary.calls},
          {"commands", summary.commands},
          {"launches", launches},
          {"programs", counts_json(summary.programs)},
          {"kernels", counts_json(summary.launches_by_kernel)},
          {"failed_calls", summary.failed_calls},
          {"failures", failures_json(summary.failures)},
          {"late_failures", failures_json(summary.late_failures)},
          {"unfinished", unfinished},
          {"driver_messages", summary.messages},
          {"first_failure", leads_with_failure(trace, summary) ? first_failure_json(*summary.first_failure) : Json()},
          {"findings", findings_json(trace)},
          {"not_recorded", trace.notes(Topic::unrecorded)},
          {"bytes_uploaded", summary.bytes_uploaded},
          {"bytes_downloaded", summary.bytes_downloaded},
          {"bytes_dropped", summary.bytes_dropped},
          {"driver_seconds", static_cast<double>(summary.driver_nanoseconds) * 1e-9},
          {"status", has_ended ? Json(trace.header().ending.shell_status()) : Json()},
          {"incomplete", shortfall.empty() ? Json() : Json(shortfall)}};
}

// Writes the calls one at a time and builds no tree for them, since there may be millions.
class LogWriter {
 public:
  LogWriter(Output& out, const Trace& trace, const Filter& filter)
      : out_(out), trace_(trace), filter_(filter), arguments_(trace) {}

  void add(const Selected& selected) {
    const RecordedCall& recorded = selected.recorded;
    entry_.assign(std::exchange(separator_, ",\n"));
    add_number("{\"process\":", selected.process);
    add_number(",\"number\":", recorded.serial);
    add_number(",\"thread\":", recorded.thread);
    entry_.append(R"(,"call":")").append(recorded.call.spec().name).append(R"(","arguments":{)");
    CallText text(value_, selected.names, recorded, selected.launch);
    std::string_view comma;
    for (std::size_t index = 0; const Parameter& parameter : recorded.call.spec().parameters()) {
      if (parameter.role != Role::errcode) {
        entry_.append(std::exchange(comma, ",")).append("\"").append(parameter.name).append("\":");
        text.add_argument(index);
        add_value();
      }
      ++index;
    }
    entry_ += "},\"result\":";
    text.add_result();
    add_value();
    add_number(",\"start_ns\":", recorded.start);
    add_number(",\"duration_ns\":", recorded.duration);
    add_kernel(selected);
    if (has_gone_wrong(recorded)) {
      add_trouble(selected);
    }
    // Only a whole entry is written, so that damage in mid-call leaves valid JSON.
    out_.text.append(entry_).push_back('}');
    out_.flush_if_full();
  }

 private:
  void add_number(std::string_view key, std::uint64_t number) {
    const fmt::format_int digits(number);
    entry_.append(key).append(digits.data(), digits.size());
  }

  void add_value() {
    add_json_string(entry_, value_);
    value_.clear();
  }

  void add_kernel(const Selected& selected) {
    const KnownKernel* kernel = selected.names.find_kernel(selected.recorded.call.value("kernel"));
    if (kernel == nullptr) {
      return;
    }
    add_json_string(entry_ += ",\"kernel\":", kernel->name);
    if (selected.launch != 0) {
      add_number(",\"launch\":", selected.launch);
    }
    if (filter_.kernel && selected.recorded.call.spec().kind == CallKind::command) {
      Json list = Json::array();
      for (const ArgumentText& each : arguments_.of(selected)) {
        list.push_back({{"index", each.index}, {"name", each.name}, {"type", each.type}, {"value", each.value}});
      }
      entry_.append(",\"kernel_arguments\":").append(dump(list));
    }
  }

  void add_trouble(const Selected& selected) {
    const RecordedCall& recorded = selected.recorded;
    if (const cl_int error = error_of(recorded); error != CL_SUCCESS) {
      add_json_string(entry_ += ",\"error\":", error_name(error));
    }
    if (!recorded.notifications.empty()) {
      Json messages = Json::array();
      std::ranges::for_each(recorded.notifications, [&](const Callback& each) { messages.push_back(each.text); });
      entry_.append(",\"driver_said\":").append(dump(messages));
    }
    if (const std::string log = failed_build_log(trace_, selected.process, recorded); !log.empty()) {
      add_json_string(entry_ += ",\"build_log\":", log);
    }
  }

  Output& out_;
  const Trace& trace_;
  const Filter& filter_;
  LaunchArguments arguments_;
  std::string_view separator_ = "\n";
  std::string entry_;
  std::string value_;
};

}  // namespace

void add_json_string(std::string& out, std::string_view text) {
  const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    out.append("\"").append(text).push_back('"');
  } else {
    out += dump(text);
  }
}

void print_json(Output& out, const Trace& trace, const Survey& survey, const Filter* filter) {
  out.text += dump(summary_json(trace, survey));
  if (filter == nullptr) {
    out.text += '\n';
    return;
  }
  out.text.back() = ',';
  out.text += "\"log\":[";
  LogWriter writer(out, trace, *filter);
  Json last_messages = Json::array();
  const auto close = [&] { out.text += fmt::format("\n],\"last_messages\":{}}}\n", dump(last_messages)); };
  try {
    select_calls(trace, survey, *filter,
                 {[&](const Selected& selected) { writer.add(selected); },
                  [&](std::uint32_t process, const Callback& message) {
                    last_messages.push_back({{"process", process}, {"text", message.text}});
                  },
                  [&] { out.flush(); }});
  } catch (const Failure&) {
    close();
    throw;
  }
  close();
}

}  // namespace clmimic::inspect
