#include "replayer/live/endings.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "icd/crash.hpp"
#include "icd/report.hpp"
#include "replayer/live/switching.hpp"
#include "replayer/live/test_control.hpp"
#include "replayer/recorded/diagnosis.hpp"
#include "traces/summary.hpp"

namespace clmimic {
namespace {

[[noreturn]] void stop_process(int status, std::string_view message) {
  stop_cassette(status, message);
  // What the program has printed so far is true, and shows how far it got.
  if (ftrylockfile(stdout) == 0) {
    std::ignore = std::fflush(stdout);
  }
  report(message);
  int none = 0;
  shared_scoreboard().verdict().compare_exchange_strong(none, status);
  _exit(status);
}

bool is_fault(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGABRT || signal == SIGILL || signal == SIGFPE ||
         signal == SIGTRAP;
}

// The trace knows how the whole command ended. A shell passes a child's signal on as a status.
std::optional<int> recorded_signal(const Trace& trace) {
  const int status = trace.header().ending.shell_status();
  return status > 128 && status < 128 + SIGRTMIN ? std::optional(status - 128) : std::nullopt;
}

// `what` is one line, and `details` are indented ones.
std::string miss_message(std::string_view what, std::string_view details = "") {
  return fmt::format("{}, so this process goes on in the simulator{}", what, details);
}

void miss_if_simulating(std::string_view what, std::string_view details = "") {
  if (Replay::get().history) {
    throw Miss{miss_message(what, details)};
  }
}

std::string unrecorded_text(std::string_view feature) {
  return fmt::format("this replay needs {}, which could not be recorded", printable(feature));
}

[[noreturn]] void die_by(LiveCall& live, int signal) {
  const std::string ending =
      fmt::format("the recording ends at {} with signal {} ({})", live.call.spec().name, signal, strsignal(signal));
  miss_if_simulating(ending);
  live.replay.playback.score().met_recorded_end = true;
  report(ending + ", and so does this run");
  live.lock.unlock();
  die_by_signal(signal);
}

[[noreturn]] void give_up_at_end(const LiveCall& live, std::string_view reason) {
  miss_if_simulating(fmt::format("the recording ends at {}", live.call.spec().name),
                     fmt::format("\n  the cause: {}", reason));
  give_up(fmt::format("cannot replay {}: '{}' ends before its answer, because {}", live.call.spec().name,
                      live.replay.trace.file().path(), reason));
}

// Empty if the trace is whole, and the program exited.
std::string cause_of_early_end(const Trace& trace) {
  const Ending& ending = trace.header().ending;
  const bool is_plain = !trace.shortfall().empty() || ending.kind == Ending::Kind::exited;
  return is_plain ? trace.shortfall() : "the recorded program did not exit";
}

void end_if_recording_does(LiveCall& live) {
  repeat_crash_between_calls(live);
  const std::string shortfall = live.replay.trace.shortfall();
  if (!shortfall.empty() && live.replay.playback.current().is_used_up()) {
    give_up_at_end(live, shortfall);
  }
}

std::string circumstances(const LiveCall& live) {
  const Replay& replay = live.replay;
  const Expectations& expectations = replay.playback.current();
  std::string text = replay.hint;
  if (expectations.is_used_up() && !expectations.exit_status() && recorded_signal(replay.trace)) {
    text += fmt::format("\n  the recording ends here: the program {}", ending_text(replay.trace.header().ending));
  }
  if (live.call.id() == CallId::clCreateProgramWithSource && count_binaries_without_source(replay.trace) != 0) {
    text +=
        "\n  the recorded run loaded a binary from its cache, so the trace has no source for it; record with --cold";
  }
  return text;
}

}  // namespace

void give_up(std::string_view message) { stop_process(exit_failure, message); }

void give_up_on_unrecorded(std::string_view feature) {
  miss_if_simulating(unrecorded_text(feature));
  give_up(unrecorded_text(feature));
}

std::string unrecorded_miss(std::string_view feature) { return miss_message(unrecorded_text(feature)); }

void diverge(LiveCall& live, CallId id, const std::string& details) {
  const std::string what = fmt::format("the replay diverged at {}", spec_of(id).name);
  miss_if_simulating(what, details + live.replay.hint);
  stop_process(exit_finding, what + details + live.replay.hint);
}

void miss_call(LiveCall& live) {
  end_if_recording_does(live);
  Replay& replay = live.replay;
  Fields fields;
  key_of(replay.model, live.call, live.code, &fields);
  replay.hint = circumstances(live);
  diverge(live, live.call.id(), explain_call(replay.knowledge, replay.playback.current(), live.call.id(), fields));
}

void miss_command(LiveCall& live, const Command& command) {
  end_if_recording_does(live);
  Replay& replay = live.replay;
  Fields fields;
  examine(replay.model, command, &fields);
  replay.hint = circumstances(live);
  diverge(live, command.id, explain_command(replay.knowledge, replay.playback.current(), command.id, fields));
}

void miss_unfinished_read(LiveCall& live) {
  repeat_crash_between_calls(live);
  diverge(live, live.call.id(),
          "\n  it waits for a read that the recorded program never waited for, so the trace lacks its bytes");
}

void end_as_recorded(LiveCall& live) {
  const Trace& trace = live.replay.trace;
  if (const std::string shortfall = trace.shortfall(); !shortfall.empty()) {
    give_up_at_end(live, shortfall);
  }
  const std::optional<int> exit_status = live.replay.playback.current().exit_status();
  if (live.replay.playback.current().has_several_threads()) {
    // This thread may only have been waiting while another went on to end the process.
    live.wait_until([] { return false; }, exit_status ? live.wait_limit() : std::chrono::milliseconds(250));
  }
  if (exit_status) {
    miss_if_simulating(fmt::format("the recorded process exited during {}", live.call.spec().name));
    live.replay.playback.score().met_recorded_end = true;
    live.lock.unlock();
    std::exit(*exit_status);
  }
  if (trace.header().ending.kind == Ending::Kind::unknown) {
    give_up_at_end(live, "the recording was killed during that call");
  }
  die_by(live, recorded_signal(trace).value_or(SIGSEGV));
}

void repeat_crash_between_calls(LiveCall& live) {
  const std::optional<int> signal = recorded_signal(live.replay.trace);
  const bool has_crashed = signal && is_fault(*signal);
  // The simulator can finish the work that a recording which was cut short does not show the end of.
  const bool can_go_on = live.replay.history && !cause_of_early_end(live.replay.trace).empty();
  if (!has_crashed && !can_go_on) {
    return;
  }
  Expectations& expectations = live.replay.playback.current();
  expectations.seek([&] { return expectations.outcomes.oldest(); });
  if (expectations.is_used_up() && expectations.ends_with_work_in_flight() && !expectations.exit_status()) {
    has_crashed ? die_by(live, *signal) : give_up_at_end(live, cause_of_early_end(live.replay.trace));
  }
}

}  // namespace clmimic
