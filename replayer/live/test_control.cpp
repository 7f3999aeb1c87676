#include "replayer/live/test_control.hpp"

#include "icd/between_tests.hpp"
#include "icd/faults/fault_injector.hpp"
#include "icd/findings/finding_log.hpp"
#include "icd/report.hpp"
#include "icd/settings.hpp"
#include "replayer/leftovers.hpp"
#include "replayer/live/calls.hpp"
#include "replayer/live/faults.hpp"
#include "replayer/live/layer.hpp"
#include "replayer/live/replay.hpp"

namespace clmimic {
namespace {

// Null until the first cassette.
bool (*takes_problem)(int status, std::string_view text) = nullptr;
std::atomic<bool> has_stopped = false;

std::string with_advice(std::string_view message) {
  return fmt::format("{}\n  the cassette is '{}'; {}=1 records it anew on a machine with a GPU", message,
                     printable(Replay::get().trace.file().path()), settings::record_cassettes.variable);
}

// Once the replay has stopped there is no true answer, so all but cleaning up fails.
Word answer_unless_stopped(CallId id, const Arguments& arguments) {
  try {
    if (!has_stopped) {
      return replay_call(id, arguments);
    }
  } catch (const ReplayStopped&) {
    has_stopped = true;
  }
  const CallSpec& spec = spec_of(id);
  return deliver(spec, arguments, {spec.kind == CallKind::release ? CL_SUCCESS : CL_OUT_OF_RESOURCES});
}

// What the program does about those failures is no finding of its own.
bool takes_finding(int status, std::string_view text) { return has_stopped || takes_problem(status, text); }

DriverStart begin_cassette(const TestHost& host) {
  if (takes_problem == nullptr) {
    open_faults();
    begin_findings();
    takes_problem = host.takes_problem;
    offer_findings_to(takes_finding);
  }
  Replay::restart(host.subject, *host.handles);
  has_stopped = false;
  cl_uint count = 0;
  answer_unless_stopped(CallId::clGetPlatformIDs, {0, 0, to_word(&count)});
  std::vector<cl_platform_id> platforms(count);
  if (count != 0) {
    answer_unless_stopped(CallId::clGetPlatformIDs, {count, to_word(platforms.data()), 0});
  }
  return {platforms, host.loader == nullptr ? nullptr : begin_layer(*host.loader, host.handles)};
}

void finish_callbacks() { Replay::get().callback_thread->let_finish(); }

void end_test() {
  finish_callbacks();
  AtEndOfTest::run_all();
  forget_findings();
}

void end_cassette(bool /*expects_releases*/) {
  const Replay& replay = Replay::get();
  try {
    if (!has_stopped && settings::partial.value() != "1") {
      if (const auto leftovers = find_leftovers(replay.trace, Exemptions::from_environment(), replay.scoreboard)) {
        takes_problem(exit_finding,
                      with_advice(fmt::format("{}\n  {}=1 allows this", *leftovers, settings::partial.variable)));
      }
    }
  } catch (const std::exception& failure) {
    takes_problem(exit_failure, failure.what());
  }
  AtEndOfDriver::run_all();
}

}  // namespace

const TestControl& replayers_test_control() {
  static constexpr TestControl control{
      .begin = [](const TestHost& host) { return start_or_problem([&] { return begin_cassette(host); }); },
      .answer = answer_unless_stopped,
      .faults = FaultInjector::control,
      .catch_up = finish_callbacks,
      .end_test = end_test,
      .end = end_cassette};
  return control;
}

void stop_cassette(int status, std::string_view message) {
  if (takes_problem == nullptr) {
    return;
  }
  if (!has_stopped.exchange(true)) {
    takes_problem(status, with_advice(message));
  }
  throw ReplayStopped();
}

}  // namespace clmimic
