#include "replayer/export/reproducer/reproducer.hpp"

#include <fcntl.h>

#include "icd/progress.hpp"
#include "replayer/export/reproducer/step_writer.hpp"
#include "replayer/export/whole_part.hpp"
#include "replayer/script/script.hpp"
#include "traces/call_reader.hpp"
#include "traces/noted_finding.hpp"

namespace clmimic::exporting {
namespace {

namespace fs = std::filesystem;

// Programs provoke errors in queries to learn what a device can do.
bool has_failure(const Trace& trace, std::uint32_t process) {
  bool found = false;
  read_whole_part([&] {
    CallReader reader(trace, process);
    for (const RecordedCall* recorded = nullptr; !found && (recorded = reader.next()) != nullptr;) {
      const bool has_failed = !recorded->finished || !recorded->call.succeeded() ||
                              (recorded->completion && recorded->completion->status < 0);
      found =
          has_failed && !recorded->inherited && !recorded->by_recorder && recorded->call.spec().kind != CallKind::query;
    }
  });
  return found;
}

Reproducer write_with(const Trace& trace, std::uint32_t process, const values::Tolerance& tolerance,
                      const fs::path& folder, const std::set<ObjectKind>& used_late) {
  Progress progress("exporting", trace.processes()[process].calls);
  script::Script script(trace, process, {.describes_results = true});
  Draft draft(folder, tolerance, used_late);
  Introduction introduction(trace, process);
  Reproducer reproducer;
  reproducer.unread = read_whole_part([&] { write_steps(script, trace, draft, introduction, progress); });
  if (!reproducer.unread.empty() && !introduction.has_calls()) {
    throw Failure(reproducer.unread);
  }
  // The script's own message may name the trace's path, which is no business of the reproducer's readers.
  const std::string shortfall = trace.shortfall();
  const bool names_the_trace = reproducer.unread.find(trace.file().path()) != std::string::npos;
  reproducer.lines = draft.finish(introduction.text(!shortfall.empty() ? "the trace is incomplete; " + shortfall
                                                    : names_the_trace  ? "the trace is damaged"
                                                                       : reproducer.unread));
  return reproducer;
}

}  // namespace

std::uint32_t most_telling_process(const Trace& trace) {
  if (const std::vector findings = findings_in(trace); !findings.empty()) {
    return findings.front().process;
  }
  const std::vector<RecordedProcess>& processes = trace.processes();
  for (std::uint32_t process = 0; processes.size() > 1 && process < processes.size(); ++process) {
    if (has_failure(trace, process)) {
      return process;
    }
  }
  const auto work = [](const RecordedProcess& process) { return std::pair(process.commands, process.calls); };
  return std::ranges::max_element(processes, {}, work) - processes.begin();
}

// Few programs name an object after its last release, so it is quicker to begin again for those than to look first.
Reproducer write_reproducer(const Trace& trace, std::uint32_t process, const values::Tolerance& tolerance,
                            const fs::path& folder) {
  std::set<ObjectKind> used_late;
  while (true) {
    try {
      return write_with(trace, process, tolerance, folder, used_late);
    } catch (const LateUse& use) {
      used_late.insert(use.kind);
      fs::remove_all(folder);
      fs::create_directory(folder);
    }
  }
}

std::vector<fs::path> earlier_sources(const fs::path& folder) {
  std::string opening(first_words_of_reproducer.size(), '\0');
  if (!fs::is_regular_file(folder / "main.c") || !File(folder / "main.c", O_RDONLY).read_at(0, opening) ||
      opening != first_words_of_reproducer) {
    return {};
  }
  std::vector<fs::path> sources;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file() && DataFiles::is_source_name(entry.path().filename().native())) {
      sources.push_back(entry.path());
    }
  }
  return sources;
}

}  // namespace clmimic::exporting
