#include "cli/command.hpp"
#include "icd/report.hpp"
#include "replayer/export/output.hpp"
#include "replayer/export/timeline/timeline.hpp"

namespace clmimic {
namespace {

using exporting::StagedOutput;

struct ExportOptions {
  std::string trace;
  std::string format;
  std::string output;
  bool force = false;
};

int export_trace(const ExportOptions& options) {
  if (options.format != "perfetto") {
    throw Failure(fmt::format("--to takes perfetto, not '{}'", printable(options.format)));
  }
  const Trace trace(options.trace);
  StagedOutput output(StagedOutput::Kind::file, options.output, options.trace, options.force);
  const std::string unread = exporting::write_timeline(trace, output.place());
  output.publish();
  if (trace.is_damaged() || !unread.empty()) {
    throw Failure(fmt::format("only part of '{}' was exported: {}", options.trace,
                              trace.is_damaged() ? trace.shortfall() : unread));
  }
  return 0;
}

}  // namespace

Action export_command(CommandLine& options) {
  constexpr Setting format{"--to", "CLMIMIC_EXPORT_TO", "perfetto for a timeline"};
  auto chosen = std::make_shared<ExportOptions>();
  options.add_text(settings::trace, "FILE", chosen->trace, true);
  options.add_text(format, "FORMAT", chosen->format, true);
  options.add_text(settings::output, "PATH", chosen->output, true);
  options.add_flag(settings::force, chosen->force);
  return [chosen] { return export_trace(*chosen); };
}

}  // namespace clmimic
