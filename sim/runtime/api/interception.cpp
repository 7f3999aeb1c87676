#include "sim/runtime/api/interception.hpp"

#include <algorithm>

#include "icd/failed_calls.hpp"
#include "icd/faults/fault_injector.hpp"
#include "icd/layer.hpp"
#include "icd/settings.hpp"
#include "sim/checks/host/kernel_knowledge.hpp"
#include "sim/checks/host/lenient_calls.hpp"
#include "sim/runtime/calls/call_rules.hpp"
#include "sim/runtime/calls/error_messages.hpp"
#include "sim/runtime/calls/facts.hpp"
#include "sim/runtime/calls/ignored_commands.hpp"
#include "sim/runtime/calls/journaling.hpp"
#include "sim/runtime/calls/no_platform.hpp"
#include "sim/runtime/calls/versions.hpp"
#include "sim/runtime/core/current_call.hpp"
#include "sim/runtime/core/device.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/core/onlooker.hpp"

namespace clmimic::sim {
namespace {

// No call is newer.
constexpr int any_version = 99;

// None of this changes once the loader has started, apart from what the two objects hold.
cl_icd_dispatch answering;
cl_icd_dispatch handles_table;
const cl_icd_dispatch* behind_layer = nullptr;
bool has_begun = false;
bool has_host = false;
int newest_call_version = any_version;
CallRules* call_rules = nullptr;
// Null if the check is off.
FailedCalls* failed_calls = nullptr;
void (*tell_host_of_null_access)() = nullptr;
// By call: whether it needs more than to be answered.
std::array<bool, 256> is_examined{};

// The layer has dealt with the call that the loader may now pass on.
thread_local bool is_from_layer = false;

// The recorder then stands between the layer and the driver, and must see all that the profile does to a call.
bool is_recorded() {
  static const bool has_trace = !settings::record_to.value().empty();
  return has_trace;
}

// The host of a takeover injects faults itself, and leaves only the memory budget to the simulator.
bool has_faults() { return FaultInjector::get().is_active() && !has_host; }

CallOutcome conclude(const CallSpec& spec, const Arguments& arguments, CallOutcome outcome) {
  if (outcome.status == ignored_call) {
    give_event_of_ignored(spec, arguments);
    outcome.status = CL_SUCCESS;
  } else if (outcome.status < 0) {
    tell_context_of_error(spec, arguments, outcome.status);
  }
  if (has_any_waived_rule.load(std::memory_order_relaxed)) [[unlikely]] {
    report_waived_rules(spec, arguments, outcome.status);
  }
  return outcome;
}

Status admit(const CallSpec& spec, const Arguments& arguments, int version, CallNotes& notes) {
  for (const ConditionalRule& rule : Platform::get().profile().conduct.conditional_rules) {
    if (holds(rule.condition, spec, arguments)) {
      notes.conditional_rules.push_back(&rule);
    }
  }
  TRY(check_version(spec, arguments, version));
  return call_rules->apply(spec, arguments);
}

template <typename Proceed>
CallOutcome examine(const CallSpec& spec, const Arguments& arguments, int version, const Proceed& proceed) {
  CallNotes notes(spec.id);
  std::optional<JournaledCall> journaled;
  if (const Journal* journal = launchers_journal()) {
    journaled.emplace(*journal, spec, arguments, notes);
  }
  const auto answer = [&](const Arguments& passed) {
    const Status admission = admit(spec, passed, version, notes);
    return conclude(spec, passed, admission.ok() ? proceed(passed) : CallOutcome{admission.code()});
  };
  const CallOutcome outcome =
      has_faults() ? FaultInjector::get().intercept(spec, arguments, std::cref(answer)) : answer(arguments);
  if (journaled) {
    journaled->finish(outcome);
  }
  return outcome;
}

template <typename Proceed>
CallOutcome obey_profile(const CallSpec& spec, const Arguments& arguments, int version, const Proceed& proceed) {
  return is_examined[static_cast<std::size_t>(spec.id)] || has_faults() ? examine(spec, arguments, version, proceed)
                                                                        : conclude(spec, arguments, proceed(arguments));
}

template <typename Proceed>
Word oversee(const CallSpec& spec, const Arguments& arguments, const Proceed& proceed) {
  const CurrentCall current(spec.id);
  return deliver(spec, arguments, failed_calls == nullptr ? proceed() : failed_calls->watch(spec, arguments, proceed));
}

CallOutcome answer_as_profile(const CallSpec& spec, const Arguments& arguments, int version) {
  return obey_profile(spec, arguments, version,
                      [&](const Arguments& passed) { return attempt(answering, spec, passed); });
}

Word answer(CallId id, const Arguments& arguments, int version) {
  const CallSpec& spec = spec_of(id);
  return oversee(spec, arguments, [&] { return answer_as_profile(spec, arguments, version); });
}

Word from_loader(CallId id, const Arguments& arguments) {
  if (!std::exchange(is_from_layer, false)) {
    return answer(id, arguments, newest_call_version);
  }
  if (!is_recorded()) {
    return invoke(answering, id, arguments);
  }
  return deliver(spec_of(id), arguments, answer_as_profile(spec_of(id), arguments, newest_call_version));
}

Word from_extension(CallId id, const Arguments& arguments) { return answer(id, arguments, any_version); }

Word from_layer(CallId id, const Arguments& arguments) {
  const CallSpec& spec = spec_of(id);
  // Most calls are sure to reach the driver, and can be left until then.
  if (spec.slots[0].role == Role::handle && arguments[0] != 0 &&
      (failed_calls == nullptr || !failed_calls->is_watching())) {
    return invoke(*behind_layer, id, arguments);
  }
  const auto pass_on = [&](const Arguments& passed) {
    is_from_layer = true;
    const CallOutcome outcome = attempt(*behind_layer, spec, passed);
    is_from_layer = false;
    return outcome;
  };
  return oversee(spec, arguments, [&] {
    return is_recorded() ? pass_on(arguments) : obey_profile(spec, arguments, newest_call_version, pass_on);
  });
}

// From here on, the calls are the program's. Its handles lead to `handles`.
void begin_examining(const cl_icd_dispatch& handles = handles_table) {
  const Profile& profile = Platform::get().profile();
  const auto version = static_cast<cl_version>(profile.platform.number(CL_PLATFORM_NUMERIC_VERSION));
  newest_call_version = static_cast<int>(CL_VERSION_MAJOR(version) * 10 + CL_VERSION_MINOR(version));
  for (const CallSpec& spec : all_calls()) {
    is_examined[static_cast<std::size_t>(spec.id)] =
        launchers_journal() != nullptr || call_rules->concern(spec.id) || has_newer_parts(spec, newest_call_version) ||
        std::ranges::any_of(profile.conduct.conditional_rules,
                            [&](const ConditionalRule& rule) { return rule.condition.is_about(spec); });
  }
  if (is_enabled(Check::failed_call) && tell_host_of_null_access == nullptr) {
    delete failed_calls;
    failed_calls = new FailedCalls(&handles, &kernel_knowledge());
  }
}

const cl_icd_dispatch* begin_layer(const cl_icd_dispatch& loader, const cl_icd_dispatch& handles) {
  static constexpr cl_icd_dispatch table = make_dispatch_table<from_layer>();
  behind_layer = behaviours().lists_no_platform ? &loader_with_no_platform() : &loader;
  begin_examining(handles);
  return &table;
}

}  // namespace

cl_int imitate_listing() {
  const CallSpec& spec = spec_of(CallId::clGetPlatformIDs);
  const CurrentCall current(spec.id);
  cl_uint count = 0;
  const Arguments arguments{0, 0, to_word(&count)};
  const auto list = [&](const Arguments& passed) {
    return behaviours().lists_no_platform ? attempt(loader_with_no_platform(), spec, passed) : CallOutcome();
  };
  return examine(spec, arguments, any_version, list).status;
}

const cl_icd_dispatch& intercept(const cl_icd_dispatch& entries) {
  answering = entries;
  handles_table = make_dispatch_table<from_loader>();
  return handles_table;
}

bool begin_calls(Loader loader) {
  const Conduct& conduct = Platform::get().profile().conduct;
  call_rules = new CallRules(conduct.call_rules);
  has_begun = true;
  if (const Journal* journal = launchers_journal()) {
    journal_influences(*journal, conduct);
  }
  FaultInjector::get().note_loader_starting();
  const bool lists_none = conduct.behaviours.lists_no_platform;
  // The layer tells the program's calls from the loader's own, which come before it.
  if ((!conduct.call_rules.empty() || has_faults() || lists_none) && !call_rules->end_first(CallId::clGetPlatformIDs) &&
      !is_recorded() && is_layer_coming()) {
    return !lists_none || loader == Loader::ocl_icd;
  }
  begin_examining();
  return imitate_listing() == CL_SUCCESS;
}

Word call_as_onlooker(CallId id, const Arguments& arguments) {
  const CurrentCall current(id);
  const bool was_onlooker = std::exchange(is_onlookers_call, true);
  const Word result = invoke(answering, id, arguments);
  is_onlookers_call = was_onlooker;
  return result;
}

void leave_faults_to_host() { has_host = true; }

void begin_calls_from_host(const cl_icd_dispatch& handles, void (*after_null_access)()) {
  call_rules = new CallRules(Platform::get().profile().conduct.call_rules);
  tell_host_of_null_access = after_null_access;
  begin_examining(handles);
}

const cl_icd_dispatch* begin_calls_from_test(const cl_icd_dispatch& handles, const cl_icd_dispatch* loader) {
  delete std::exchange(call_rules, new CallRules(Platform::get().profile().conduct.call_rules));
  if (loader != nullptr) {
    return begin_layer(*loader, handles);
  }
  begin_examining(handles);
  return nullptr;
}

const cl_icd_dispatch& intercepted_entries() { return handles_table; }

const cl_icd_dispatch& answering_entries() { return answering; }

const cl_icd_dispatch& extension_entries() {
  static constexpr cl_icd_dispatch table = make_dispatch_table<from_extension>();
  return table;
}

void explain_null_access() {
  if (failed_calls != nullptr) {
    failed_calls->after_null_access();
  } else if (tell_host_of_null_access != nullptr) {
    tell_host_of_null_access();
  }
}

}  // namespace clmimic::sim

const cl_icd_dispatch* clmimic::open_layer(const cl_icd_dispatch& loader) {
  return sim::has_begun ? sim::begin_layer(loader, sim::handles_table) : nullptr;
}
