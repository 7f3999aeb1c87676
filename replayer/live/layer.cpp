#include "replayer/live/layer.hpp"

#include "icd/failed_calls.hpp"
#include "icd/faults/fault_injector.hpp"
#include "icd/findings/finding_log.hpp"
#include "icd/layer.hpp"
#include "icd/loader_interface.hpp"
#include "icd/report.hpp"
#include "replayer/live/endings.hpp"
#include "replayer/live/faults.hpp"
#include "replayer/live/switching.hpp"

namespace clmimic {
namespace {

const cl_icd_dispatch* behind_layer = nullptr;
FailedCalls* failed_calls = nullptr;

Word from_layer(CallId id, const Arguments& arguments) {
  const CallSpec& spec = spec_of(id);
  const auto pass_on = [&](const Arguments& passed) { return attempt(*behind_layer, spec, passed); };
  // The driver injects faults into the rest.
  const bool may_fail = id == CallId::clGetPlatformIDs && FaultInjector::get().is_active();
  return deliver(spec, arguments, failed_calls->watch(spec, arguments, [&] {
    return may_fail ? answer_with_faults(spec, arguments, pass_on) : pass_on(arguments);
  }));
}

}  // namespace

void begin_findings() {
  try {
    open_finding_log({.profile = "replay",
                      .on_finding = [](std::string_view /*place*/) { shared_scoreboard().has_finding() = true; },
                      .vendor_reactions = nullptr,
                      .on_failure = report});
  } catch (const Failure& failure) {
    give_up(failure.what());
  }
}

const cl_icd_dispatch* begin_layer(const cl_icd_dispatch& loader, const cl_icd_dispatch* handles) {
  static constexpr cl_icd_dispatch table = make_dispatch_table<from_layer>();
  behind_layer = &loader;
  delete std::exchange(failed_calls, new FailedCalls(handles, &simulated_kernels()));
  Replay::get().after_null_access = [] { failed_calls->after_null_access(); };
  return &table;
}

const cl_icd_dispatch* open_layer(const cl_icd_dispatch& loader) {
  if (address_in_loader() == nullptr) {
    return nullptr;
  }
  const std::span platforms = list_platforms(Loader::khronos);
  begin_findings();
  return begin_layer(loader, platforms.empty() ? nullptr : dispatch_table_of(to_word(platforms.front())));
}

}  // namespace clmimic
