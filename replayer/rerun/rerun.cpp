// The launcher's part: it starts a worker for each recorded process, and outlives whatever the driver does to that.

#include "replayer/rerun/rerun.hpp"

#include <csignal>

#include "icd/progress.hpp"
#include "icd/report.hpp"
#include "icd/settings.hpp"
#include "replayer/rerun/child.hpp"
#include "replayer/rerun/worker.hpp"
#include "traces/survey.hpp"

namespace clmimic::rerun {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds between_looks{100};

void report_death(const Job& job, std::string_view what_happened, const std::string& how = "") {
  const Board& board = job.board;
  const bool was_starting = board.call == CallId::clGetPlatformIDs;
  report(fmt::format("the driver {} {}{}{}", what_happened,
                     was_starting ? "as it started" : "in " + job.call_text(board.call, board.serial),
                     board.never_returned ? ", which never returned in the recording either" : "", how));
}

void judge_ending(const Job& job, const Ending& ending) {
  Board& board = job.board;
  const bool has_exited = ending.kind == Ending::Kind::exited;
  // The simulator ends a process that can't go on, once it has said why.
  const bool was_explained = has_exited && (ending.number == exit_finding || ending.number == exit_failure);
  if (board.has_ended && has_exited) {
    return;
  }
  if (was_explained) {
    board.has_failure = board.has_failure || ending.number == exit_failure;
  } else if (!has_exited && (ending.number == SIGKILL || ending.number == SIGPIPE)) {
    report("the process that issues the calls " + ending_text(ending));
    board.has_failure = true;
  } else {
    report_death(job, "crashed", ": the process " + ending_text(ending));
    board.has_difference = true;
  }
}

void rerun_process(const Job& job, RunStatus::Flags& simulator, Progress& progress) {
  Board& board = job.board;
  board.calls_read = 0;
  board.is_in_call = board.has_ended = simulator.has_hung = false;
  const std::string prefix = job.trace.processes().size() > 1 ? fmt::format("{}.", job.process) : "";
  setenv(settings::recorded_process.variable, prefix.c_str(), 1);
  Child worker([&] { work(job); });

  Serial calls_shown = 0;
  std::uint64_t calls_issued = board.calls_issued;
  Clock::time_point last_progress = Clock::now();
  std::optional<Ending> ending;
  while (!(ending = worker.wait(between_looks))) {
    const Serial calls_read = std::max<Serial>(calls_shown, board.calls_read);
    progress.advance(calls_read - std::exchange(calls_shown, calls_read));
    if (const std::uint64_t issued = board.calls_issued;
        std::exchange(calls_issued, issued) != issued || !(board.is_in_call || board.has_ended)) {
      last_progress = Clock::now();
    }
    if (simulator.has_hung) {
      progress.clear();
      report_death(job, "hung");
      board.has_difference = true;
      return;
    }
    if (std::chrono::duration<double>(Clock::now() - last_progress).count() > job.options.time_limit) {
      progress.clear();
      report_death(job, fmt::format("passed the --time-limit of {} s", job.options.time_limit));
      board.has_failure = true;
      return;
    }
  }
  progress.clear();
  judge_ending(job, *ending);
}

void count_the_rest(const Board& board) {
  std::vector<std::string> counts;
  if (board.more_results != 0) {
    counts.push_back(counted(board.more_results, "more result"));
  }
  if (board.more_statuses != 0) {
    counts.push_back(counted(board.more_statuses, "more status code"));
  }
  if (!counts.empty()) {
    report(fmt::format("{} differ{}", fmt::join(counts, " and "),
                       board.more_results + board.more_statuses == 1 ? "s" : ""));
  }
}

}  // namespace

int rerun_trace(const Trace& trace, const RerunOptions& options) {
  const RunStatus status;
  setenv(settings::run_status.variable, status.path().c_str(), 1);
  const LauncherMemory memory(sizeof(Board));
  Board& board = *reinterpret_cast<Board*>(memory.data());

  Progress progress("rerunning", count_calls(trace));
  for (std::uint32_t process = 0; process < trace.processes().size(); ++process) {
    rerun_process({trace, process, options, board, status.flags()}, status.flags(), progress);
  }
  count_the_rest(board);

  const bool is_wrong = status.flags().has_finding || board.has_difference;
  if (const std::string shortfall = trace.shortfall(); !shortfall.empty()) {
    throw Failure(fmt::format("only part of '{}' could be rerun: {}", printable(trace.file().path()), shortfall));
  }
  if (const auto unrecorded = trace.notes(Topic::unrecorded); is_wrong && !unrecorded.empty()) {
    throw Failure(
        fmt::format("the cause may be that the program used {}, which the trace lacks", printable(unrecorded.front())));
  }
  if (is_wrong) {
    return exit_finding;
  }
  return board.has_failure || status.flags().has_failure ? exit_failure : 0;
}

}  // namespace clmimic::rerun
