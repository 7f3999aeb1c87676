#include "sim/runtime/core/device_faults.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "icd/between_tests.hpp"
#include "sim/runtime/core/text_fields.hpp"
#include "sim/runtime/takeover/impositions.hpp"

namespace clmimic::sim {
namespace {

// No call returns a positive status, and this is not ignored_call.
constexpr cl_int faulted = 2;
constexpr Nanoseconds per_millisecond = 1'000'000;

std::atomic<bool> has_any_fault = false;
std::atomic<Nanoseconds> work_since_wait = 0;
const AtEndOfDriver forget_faults([] {
  has_any_fault = false;
  work_since_wait = 0;
});

bool takes_too_long(Nanoseconds work) {
  const auto limit = static_cast<Nanoseconds>(behaviours().watchdog_milliseconds) * per_millisecond;
  if (is_catching_up()) {
    return false;
  }
  if (limit == 0 || !behaviours().watchdog_counts_backlog) {
    return limit != 0 && work > limit;
  }
  // Read again, because GCC 12 at -O2 miscompiles the result of this +=, and gives twice the old value.
  work_since_wait += work;
  return work_since_wait > limit;
}

}  // namespace

Status device_fault(std::uint64_t address) {
  std::fputs(filled(behaviours().fault_message, {{"address", fmt::format("{:#x}", address)}}).c_str(), stderr);
  return Status(faulted);
}

bool has_caused_fault(Queue& queue, const Result<Nanoseconds>& outcome) {
  if (outcome.ok() ? !takes_too_long(queue.device().profile().command_nanoseconds + outcome.value())
                   : outcome.status().code() != faulted) {
    return false;
  }
  queue.fault_mark() = true;
  queue.context().fault_mark() = true;
  has_any_fault = true;
  return true;
}

cl_int status_after_fault() { return std::min(refuse(Rule::device_survives_fault).code(), CL_COMPLETE); }

void restart_watchdog() { work_since_wait.store(0, std::memory_order_relaxed); }

bool is_faulted(const Queue& queue) { return has_any_fault && (queue.fault_mark() || is_faulted(queue.context())); }

bool is_faulted(const Context& context) {
  return has_any_fault &&
         (is_process_faulted() || (behaviours().fault_reaches == FaultReaches::context && context.fault_mark()));
}

bool is_process_faulted() { return has_any_fault && behaviours().fault_reaches == FaultReaches::process; }

}  // namespace clmimic::sim
