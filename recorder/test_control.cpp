#include "recorder/test_control.hpp"

#include "icd/between_tests.hpp"
#include "icd/faults/fault_injector.hpp"
#include "icd/faults/plain_ending.hpp"
#include "recorder/calls.hpp"
#include "recorder/recording.hpp"
#include "traces/trace.hpp"
#include "traces/trace_output.hpp"

namespace clmimic {
namespace {

// Null until the first cassette.
bool (*takes_problem)(int status, std::string_view text) = nullptr;
// Null between cassettes.
TraceOutput* cassette_output = nullptr;

std::string ask_kernel_name(Word kernel) {
  constexpr CallId query = CallId::clGetKernelInfo;
  return kernel == 0 ? "" : Driver::of(query, {kernel}).text(query, kernel, CL_KERNEL_FUNCTION_NAME);
}

// A call that is failed stays out of the trace, since a replay with the same rule takes nothing from there.
Word record_or_fail(CallId id, const Arguments& arguments) {
  if (!FaultInjector::get().is_active() || this_thread_state().inside_driver) {
    return record_call(id, arguments);
  }
  const CallSpec& spec = spec_of(id);
  const auto proceed = [&](const Arguments& passed) {
    return attempt_by(spec, passed, [&](const Arguments& last) { return record_call(id, last); });
  };
  return deliver(spec, arguments, FaultInjector::get().intercept(spec, arguments, proceed));
}

DriverStart begin_cassette(const TestHost& host) {
  if (takes_problem == nullptr) {
    FaultInjector::open({.kernel_name = ask_kernel_name, .end_call = end_call_plainly});
    takes_problem = host.takes_problem;
  }
  std::filesystem::create_directories(std::filesystem::absolute(host.subject).parent_path());
  cassette_output = new TraceOutput(host.subject, true);
  Recording::restart(cassette_output->path(), cassette_output->staged_path());
  start_recording([&] { return std::vector{host.real_platform}; }, *host.handles);
  return {{host.real_platform.id}};
}

void finish_trace() {
  const std::unique_ptr<TraceOutput> finished(std::exchange(cassette_output, nullptr));
  const std::string name = printable(finished->path().native());
  std::ignore = finished->finish({Ending::Kind::exited, 0});
  const Trace trace(finished->path());
  if (const std::string shortfall = trace.shortfall(); !shortfall.empty()) {
    throw Failure(fmt::format("the cassette '{}' is incomplete: {}", name, shortfall));
  }
  if (const std::vector features = trace.notes(Topic::unrecorded); !features.empty()) {
    throw Failure(fmt::format("the cassette '{}' will not replay: the test used {}, which could not be recorded", name,
                              printable(fmt::to_string(fmt::join(features, " and ")))));
  }
  report(fmt::format("recorded the cassette '{}'", name));
}

void end_cassette(bool /*expects_releases*/) {
  try {
    Driver::unhook_all();
    Recording::get().writer.exit(0);
    Recording::get().writer.close();
    finish_trace();
  } catch (const std::exception& failure) {
    takes_problem(exit_failure, failure.what());
  }
}

}  // namespace

const TestControl& recorders_test_control() {
  static constexpr TestControl control{
      .begin = [](const TestHost& host) { return start_or_problem([&] { return begin_cassette(host); }); },
      .answer = record_or_fail,
      .faults = FaultInjector::control,
      // A real driver puts nothing off for good, and has no findings.
      .catch_up = [] {},
      .end_test = AtEndOfTest::run_all,
      .end = end_cassette};
  return control;
}

}  // namespace clmimic
