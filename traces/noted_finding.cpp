#include "traces/noted_finding.hpp"

#include <sstream>

#include "traces/limits.hpp"

namespace clmimic {

void note_finding(TraceSink& sink, RecordWriter& writer, std::string_view kernel, std::string_view text) {
  if (const auto call = writer.latest_call()) {
    const std::string note = fmt::format("{} {} {}\n{}", call->process, call->serial, kernel, text);
    sink.note(Topic::finding, note.substr(0, limits::note_bytes));
  }
}

std::vector<NotedFinding> findings_in(const Trace& trace) {
  std::vector<NotedFinding> findings;
  for (const std::string& note : trace.notes(Topic::finding)) {
    const std::size_t line_end = note.find('\n');
    std::istringstream place(note.substr(0, line_end));
    NotedFinding finding;
    if (line_end != std::string::npos && place >> finding.process >> finding.serial &&
        finding.process < trace.processes().size()) {
      place >> finding.kernel;
      finding.text = note.substr(line_end + 1);
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

}  // namespace clmimic
