#include "sim/runtime/calls/injected_faults.hpp"

#include "icd/faults/fault_injector.hpp"
#include "sim/runtime/calls/facts.hpp"
#include "sim/runtime/core/reactions.hpp"
#include "sim/runtime/core/scheduler.hpp"

namespace clmimic::sim {
namespace {

std::string kernel_name(Word kernel) {
  const std::string name = ask(CallId::clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME).value_or("");
  return name.substr(0, name.find('\0'));
}

void end_call(CallId /*call*/, FaultResult::Kind kind, std::string_view reason) {
  using Action = Reaction::Action;
  const Action death = kind == FaultResult::Kind::crash ? Action::crash : Action::abort;
  std::ignore = react_for({.action = kind == FaultResult::Kind::hang ? Action::hang : death}, reason);
}

void finish(Word handle) {
  if (const Ref<Queue> queue = find_object<Queue>(from_word<const void*>(handle))) {
    wait_for(*queue);
  }
}

cl_int error_after_loss(CallId call, bool waits) {
  const Conduct& conduct = Platform::get().profile().conduct;
  const Reaction reaction =
      conduct.reactions_to(waits ? Rule::awaited_device_has_not_faulted : Rule::device_has_not_faulted).in(call);
  return reaction.action == Reaction::Action::refuse ? reaction.error : CL_SUCCESS;
}

}  // namespace

void open_faults(const Conduct& conduct) {
  FaultInjector::open(
      {.kernel_name = kernel_name, .end_call = end_call, .finish = finish, .error_after_loss = error_after_loss},
      conduct.fault_rules);
}

}  // namespace clmimic::sim
