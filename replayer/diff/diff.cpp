#include "replayer/diff/diff.hpp"

#include "icd/constants.hpp"
#include "icd/report.hpp"
#include "replayer/diff/call_comparison.hpp"
#include "replayer/diff/device_comparison.hpp"
#include "replayer/diff/process_pairing.hpp"
#include "replayer/diff/program_comparison.hpp"
#include "traces/summary.hpp"

namespace clmimic::diff {
namespace {

struct Processes {
  Side& side;
  std::vector<ProcessSummary> summaries;

  [[nodiscard]] std::uint64_t calls_of(std::optional<std::uint32_t> process) const {
    return process ? side.trace.processes()[*process].calls : 0;
  }
  [[nodiscard]] std::unique_ptr<StepReader> read(std::optional<std::uint32_t> process, Progress& progress) const {
    side.svm.clear();
    return process ? std::make_unique<StepReader>(side, *process, launches_before(summaries, *process), progress)
                   : nullptr;
  }
};

void compare_exits(Session& session, const StepReader& a, const StepReader& b) {
  if (a.exit_status() && b.exit_status() && a.exit_status() != b.exit_status()) {
    session.findings.add(
        {.sort = Sort::ending,
         .summary = fmt::format("process {} of A exited with status {}, and process {} of B with status {}",
                                a.process(), *a.exit_status(), b.process(), *b.exit_status())});
  }
}

void compare_processes(Session& session, StepReader* a, StepReader* b) {
  Findings before = session.findings;
  CallComparison comparison(session);
  align(a, b, comparison);
  comparison.finish();
  // Threads may have run so far apart that the windows could not pair their steps.
  if (a != nullptr && b != nullptr && a->checksum() == b->checksum()) {
    session.findings = std::move(before);
  }
}

void compare_queries(Session& session, const Side& side, const Side& other) {
  for (const auto& [query, refusal] : side.refused) {
    if (other.answered.contains(query) && !side.answered.contains(query)) {
      const auto [call, subject] = query;
      const bool is_listing = call == CallId::clGetDeviceIDs;
      const bool is_about_devices = is_listing || call == CallId::clGetDeviceInfo || call == CallId::clGetPlatformInfo;
      const auto& [status, place] = refusal;
      Finding finding{
          .sort = is_about_devices ? Sort::device : Sort::status,
          .summary = fmt::format(
              "{}{} ({}) failed with {} only in {}", spec_of(call).name,
              subject == 0 ? ""
                           : " for " + number_text(subject, is_listing ? Notation::device_type : Notation::constant),
              side.label(place), error_name(status), side.name)};
      (&side == &session.a ? finding.in_a : finding.in_b) = place;
      session.findings.add(std::move(finding));
    }
  }
}

void compare_endings(Session& session) {
  const Ending& a = session.a.trace.header().ending;
  const Ending& b = session.b.trace.header().ending;
  if (a.kind != b.kind || a.number != b.number) {
    session.findings.add({.sort = Sort::ending,
                          .summary = fmt::format("the program {} in A, and {} in B", ending_text(a), ending_text(b))});
  }
}

}  // namespace

void compare_traces(Session& session) {
  const Processes a{session.a, summarise_processes(session.a, session.b)};
  const Processes b{session.b, summarise_processes(session.b, session.a)};
  const bool has_one_each = session.a.trace.processes().size() == 1 && session.b.trace.processes().size() == 1;
  const std::vector<ProcessPair> pairs =
      has_one_each ? std::vector<ProcessPair>{{0, 0}} : pair_processes(a.summaries, b.summaries);

  std::uint64_t calls = 0;
  for (const ProcessPair& pair : pairs) {
    calls += a.calls_of(pair.a) + b.calls_of(pair.b);
  }
  Progress progress("comparing", calls);
  for (const ProcessPair& pair : pairs) {
    const auto in_a = a.read(pair.a, progress);
    const auto in_b = b.read(pair.b, progress);
    compare_processes(session, in_a.get(), in_b.get());
    if (in_a && in_b && !has_one_each) {
      compare_exits(session, *in_a, *in_b);
    }
  }
  compare_devices(session);
  compare_queries(session, session.a, session.b);
  compare_queries(session, session.b, session.a);
  compare_endings(session);
}

std::vector<Finding> findings_to_show(const Session& session) {
  std::vector<Finding> findings = session.findings.in_order();
  for (Finding& finding : findings) {
    for (const auto& [side, build] :
         {std::pair(&session.a, finding.builds[0]), std::pair(&session.b, finding.builds[1])}) {
      for (const std::string& line : log_lines(build ? build->log : "")) {
        finding.details.push_back(fmt::format("log of {}: {}", side->name, line));
      }
    }
  }
  return findings;
}

}  // namespace clmimic::diff
