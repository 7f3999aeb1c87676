#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "icd/report.hpp"
#include "traces/call_text.hpp"
#include "traces/summary.hpp"

namespace clmimic {
namespace {

using Json = nlohmann::ordered_json;

struct ShowOptions {
  std::string trace;
  bool json = false;
  bool summary = false;
};

// Calls visit(process, call, printer) for each call that the program itself made.
template <typename Visitor>
void for_each_call(const Trace& trace, Visitor&& visit) {
  for (std::uint32_t process = 0; process < trace.processes().size(); ++process) {
    CallReader reader(trace, process);
    CallPrinter printer;
    while (const RecordedCall* recorded = reader.next()) {
      if (recorded->by_recorder || recorded->inherited) {
        printer.number_objects(*recorded);
      } else {
        visit(process, *recorded, printer);
      }
    }
  }
}

void print_rows(std::string_view heading, const std::vector<std::string>& rows) {
  for (const std::string& row : rows) {
    fmt::print("{:<14}{}\n", std::exchange(heading, ""), printable(row));
  }
}

void print_summary(const Trace& trace, const Summary& summary) {
  std::vector<std::string> programs;
  programs.reserve(summary.programs.size());
  for (const auto& [origin, count] : summary.programs) {
    programs.push_back(fmt::format("{} from {}", count, origin));
  }
  std::vector<std::string> kernels;
  kernels.reserve(summary.launches_by_kernel.size());
  for (const auto& [name, launches] : summary.launches_by_kernel) {
    kernels.push_back(fmt::format("{}: launched {}", name, counted(launches, "time")));
  }
  std::vector<std::string> failures;
  failures.reserve(summary.failures.size());
  for (const auto& [names, failed] : summary.failures) {
    failures.push_back(fmt::format("{}: {}, {}, first at {}", names.first, names.second, counted(failed.times, "time"),
                                   call_label(trace, failed.process, failed.serial)));
  }
  const auto or_none = [](const std::vector<std::string>& rows) {
    return rows.empty() ? std::vector<std::string>{"none"} : rows;
  };

  print_rows("Platforms", or_none(trace.notes(Topic::platform)));
  print_rows("Devices", or_none(trace.notes(Topic::device)));
  print_rows("Calls", {fmt::format("{}, with {}, on {} in {} process{}", fmt::group_digits(summary.calls),
                                   counted(summary.commands, "command"), counted(summary.threads, "thread"),
                                   trace.processes().size(), trace.processes().size() == 1 ? "" : "es")});
  print_rows("Programs", or_none(programs));
  print_rows("Kernels", or_none(kernels));
  print_rows("Failed calls", or_none(failures));
  print_rows("Unfinished", summary.unfinished);
  print_rows("Not recorded", trace.notes(Topic::unrecorded));
  print_rows("Data",
             {fmt::format("{} to the device, {} back, in a trace of {}", counted(summary.bytes_uploaded, "byte"),
                          counted(summary.bytes_downloaded, "byte"), counted(trace.file().size(), "byte"))});
  print_rows("Ending", {"the program " + ending_text(trace.header().ending)});
  if (!trace.shortfall().empty()) {
    print_rows("Incomplete", {trace.shortfall()});
  }
}

void print_calls(const Trace& trace, bool names_threads) {
  fmt::print("\n");
  for_each_call(trace, [&](std::uint32_t process, const RecordedCall& recorded, CallPrinter& printer) {
    fmt::print("{} {}{}\n", call_label(trace, process, recorded.serial),
               names_threads ? fmt::format("[thread {}] ", recorded.thread) : "", printer.line(recorded));
    for (const Callback& notification : recorded.notifications) {
      fmt::print("    the driver said: {}\n", printable(notification.text));
    }
  });
}

std::string dump(const Json& json) { return json.dump(-1, ' ', true, Json::error_handler_t::replace); }

Json summary_json(const Trace& trace, const Summary& summary) {
  Json failures = Json::array();
  for (const auto& [names, failed] : summary.failures) {
    failures.push_back({{"call", names.first},
                        {"error", names.second},
                        {"times", failed.times},
                        {"process", failed.process},
                        {"first", failed.serial}});
  }
  const bool has_ended = trace.header().ending.kind != Ending::Kind::unknown;
  return {{"version", trace.header().version},
          {"platforms", trace.notes(Topic::platform)},
          {"devices", trace.notes(Topic::device)},
          {"processes", trace.processes().size()},
          {"threads", summary.threads},
          {"calls", summary.calls},
          {"commands", summary.commands},
          {"launches", summary.launches},
          {"programs", summary.programs},
          {"kernels", summary.launches_by_kernel},
          {"failed_calls", summary.failed_calls},
          {"failures", failures},
          {"unfinished", summary.unfinished},
          {"not_recorded", trace.notes(Topic::unrecorded)},
          {"bytes_uploaded", summary.bytes_uploaded},
          {"bytes_downloaded", summary.bytes_downloaded},
          {"driver_seconds", static_cast<double>(summary.driver_nanoseconds) * 1e-9},
          {"status", has_ended ? Json(trace.header().ending.shell_status()) : Json()},
          {"incomplete", trace.shortfall().empty() ? Json() : Json(trace.shortfall())}};
}

// The calls are written one at a time into the summary's object, since there may be millions.
void print_json(const Trace& trace, const Summary& summary, bool with_calls) {
  std::string opening = dump(summary_json(trace, summary));
  if (!with_calls) {
    fmt::print("{}\n", opening);
    return;
  }
  opening.pop_back();
  fmt::print("{},\"log\":[", opening);
  std::string_view separator = "\n";
  for_each_call(trace, [&](std::uint32_t process, const RecordedCall& recorded, CallPrinter& printer) {
    const CallPrinter::Printed printed = printer.print(recorded);
    Json arguments = Json::object();
    for (const auto& [name, value] : printed.arguments) {
      arguments[std::string(name)] = value;
    }
    fmt::print("{}{}", std::exchange(separator, ",\n"),
               dump({{"process", process},
                     {"number", recorded.serial},
                     {"thread", recorded.thread},
                     {"call", recorded.call.spec().name},
                     {"arguments", arguments},
                     {"result", printed.result},
                     {"start_ns", recorded.start},
                     {"duration_ns", recorded.duration}}));
  });
  fmt::print("\n]}}\n");
}

int show(const ShowOptions& options) {
  const Trace trace(options.trace);
  const Summary summary = summarise(trace);
  if (options.json) {
    print_json(trace, summary, !options.summary);
  } else {
    print_summary(trace, summary);
    if (!options.summary) {
      print_calls(trace, summary.threads > trace.processes().size());
    }
  }
  if (std::fflush(stdout) != 0) {
    throw SystemFailure("cannot write the output", errno);
  }
  if (trace.is_damaged()) {
    throw Failure(fmt::format("only part of '{}' could be read: {}", options.trace, trace.shortfall()));
  }
  return 0;
}

}  // namespace

Action show_command(CommandLine& options) {
  auto chosen = std::make_shared<ShowOptions>();
  options.add_text(settings::trace, "FILE", chosen->trace, true);
  options.add_flag(settings::summary, chosen->summary);
  options.add_flag(settings::json, chosen->json);
  return [chosen] { return show(*chosen); };
}

}  // namespace clmimic
