#include <charconv>

#include "cli/tolerance_option.hpp"
#include "icd/report.hpp"
#include "replayer/export/output.hpp"
#include "replayer/export/reproducer/reproducer.hpp"
#include "replayer/export/timeline/timeline.hpp"

namespace clmimic {
namespace {

using exporting::StagedOutput;

struct ExportOptions {
  std::string trace;
  std::string format;
  std::string output;
  std::string process;
  std::string tolerance;
  bool force = false;
};

std::uint32_t chosen_process(const Trace& trace, const ExportOptions& options) {
  const std::size_t count = trace.processes().size();
  if (count == 0) {
    throw Failure(fmt::format("'{}' holds no calls{}{}", options.trace, trace.is_damaged() ? ": " : "",
                              trace.is_damaged() ? trace.shortfall() : ""));
  }
  const std::string& text = options.process;
  if (text.empty()) {
    return exporting::most_telling_process(trace);
  }
  std::uint32_t process = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), process);
  if (error != std::errc{} || end != text.data() + text.size() || process >= count) {
    throw Failure(
        fmt::format("--process takes a number from 0 to {} for this trace, not '{}'", count - 1, printable(text)));
  }
  return process;
}

// Each returns why the export ends early, or nothing.
std::string export_reproducer(const Trace& trace, const ExportOptions& options) {
  constexpr std::uint64_t lines_that_build_quickly = 100'000;
  const auto tolerance = values::Tolerance::parse(options.tolerance);
  StagedOutput output(StagedOutput::Kind::folder, options.output, options.trace, options.force);
  const std::uint32_t process = chosen_process(trace, options);
  const exporting::Reproducer reproducer = exporting::write_reproducer(trace, process, tolerance, output.place());
  output.publish(exporting::earlier_sources(options.output));

  if (trace.processes().size() > 1 && options.process.empty()) {
    report(fmt::format("exported process {}; --process chooses among 0 to {}", process, trace.processes().size() - 1));
  }
  if (reproducer.lines > lines_that_build_quickly) {
    report(fmt::format("main.c has {}, and will be slow to build; 'clmimic trim' makes a trace shorter",
                       counted(reproducer.lines, "line")));
  }
  return reproducer.unread;
}

std::string export_timeline(const Trace& trace, const ExportOptions& options) {
  if (!options.process.empty()) {
    throw Failure("--process is for --to c; a timeline has every process");
  }
  StagedOutput output(StagedOutput::Kind::file, options.output, options.trace, options.force);
  std::string unread = exporting::write_timeline(trace, output.place());
  output.publish();
  return unread;
}

int export_trace(const ExportOptions& options) {
  if (options.format != "c" && options.format != "perfetto") {
    throw Failure(fmt::format("--to takes c or perfetto, not '{}'", printable(options.format)));
  }
  const Trace trace(options.trace);
  const std::string unread =
      options.format == "c" ? export_reproducer(trace, options) : export_timeline(trace, options);
  if (trace.is_damaged() || !unread.empty()) {
    throw Failure(fmt::format("only part of '{}' was exported: {}", options.trace,
                              trace.is_damaged() ? trace.shortfall() : unread));
  }
  if (!trace.shortfall().empty()) {
    report(fmt::format("'{}' is incomplete: {}", options.trace, trace.shortfall()));
  }
  return 0;
}

}  // namespace

Action export_command(CommandLine& options) {
  auto chosen = std::make_shared<ExportOptions>();
  options.add_text(settings::trace, "FILE", chosen->trace, true);
  options.add_text(settings::export_format, "c|perfetto", chosen->format, true);
  options.add_text(settings::export_output, "PATH", chosen->output, true);
  options.add_flag(settings::force, chosen->force);
  options.add_text(settings::exported_process, "N", chosen->process, false);
  add_tolerance_option(options, chosen->tolerance);
  return [chosen] { return export_trace(*chosen); };
}

}  // namespace clmimic
