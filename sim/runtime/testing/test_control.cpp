#include "sim/runtime/testing/test_control.hpp"

#include "icd/between_tests.hpp"
#include "icd/faults/fault_injector.hpp"
#include "icd/findings/finding_log.hpp"
#include "icd/report.hpp"
#include "sim/checks/host/leaks.hpp"
#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/interception.hpp"
#include "sim/runtime/api/query_manners.hpp"
#include "sim/runtime/calls/injected_faults.hpp"
#include "sim/runtime/core/callback_thread.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/core/scheduler.hpp"
#include "sim/runtime/core/seed.hpp"

namespace clmimic::sim {
namespace {

const TestHost* the_host = nullptr;
// Those of the environment hold for the whole process.
std::vector<std::uint64_t>& profiles_faults = *new std::vector<std::uint64_t>;

void open_once(const TestHost& host) {
  announce_to_launcher();
  open_seed();
  open_findings("");
  open_faults({});
  open_handles(*host.handles);
  open_scheduler();
  open_leak_check();
  the_host = new TestHost(host);
  offer_findings_to(host.takes_problem);
}

DriverStart begin_profile(const TestHost& host) {
  Profile profile = checked_profile(host.subject);
  if (the_host == nullptr) {
    open_once(host);
  }
  name_profile_of_findings(printable(profile.name));
  for (const std::string& rule : profile.conduct.fault_rules) {
    profiles_faults.push_back(FaultInjector::get().add(parse_fault_rule(rule)));
  }
  intercept(with_query_manners(all_entries(), profile));
  Platform::open(std::move(profile));
  if (const cl_icd_dispatch* layer = begin_calls_from_test(*host.handles, host.loader)) {
    return {handles_of(Platform::all()), layer};
  }
  return imitate_listing() == CL_SUCCESS ? DriverStart{{Platform::get().handle()}} : DriverStart();
}

void catch_up() {
  run_lagging_work();
  {
    const StateLock lock;
    start_lagging_callbacks(lock);
    start_late_callbacks(lock);
  }
  settle_callbacks();
}

void end_test() {
  catch_up();
  AtEndOfTest::run_all();
  forget_findings();
}

void end_profile(bool expects_releases) {
  end_leak_check(expects_releases);
  forget_findings();
  for (const std::uint64_t rule : std::exchange(profiles_faults, {})) {
    FaultInjector::get().remove(rule);
  }
  AtEndOfDriver::run_all();
}

// It goes past the entry points, whose rules, faults and work are by now another test's.
void count_leftover(Word handle, bool is_release) {
  const auto object = Ref<Object>::adopt(retain_by_handle(from_word<const void*>(handle), ~0U));
  if (!object) {
    return;
  }
  if (!is_release) {
    object->retain_for_program();
  } else if (object->release_for_program() && !object->is_held_by_program() && object->slot().kind == context_handle) {
    static_cast<Context&>(*object).keep_last_event({});
  }
}

}  // namespace

const TestControl& test_control() {
  static constexpr TestControl control{
      .begin = [](const TestHost& host) { return start_or_problem([&] { return begin_profile(host); }); },
      .answer = [](CallId id, const Arguments& arguments) { return invoke(intercepted_entries(), id, arguments); },
      .faults = FaultInjector::control,
      .catch_up = catch_up,
      .end_test = end_test,
      .end = end_profile,
      .count_leftover = count_leftover};
  return control;
}

const TestHost* test_host() { return the_host; }

}  // namespace clmimic::sim
