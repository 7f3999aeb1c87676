#include "sim/checks/host/command_hooks.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/clock.hpp"
#include "sim/runtime/core/device_faults.hpp"
#include "sim/runtime/core/scheduler.hpp"

namespace clmimic::sim {
namespace {

Status check_available(Event& event, cl_profiling_info query) {
  Command& command = event.command();
  TRY(require(Rule::profiled_event_has_queue, event.queue() != nullptr));
  TRY(require(Rule::profiling_enabled, command.is_profiled || event.queue() == nullptr));
  TRY(require(Rule::profiled_command_not_marker, command.type != CL_COMMAND_MARKER));
  const cl_int status = poll(command);
  TRY(require(Rule::device_has_not_faulted, !is_faulted(event.context())));
  if (status <= CL_COMPLETE) {
    tell_status(command, status);
    return require(Rule::profiled_command_succeeded, command.failure == CL_SUCCESS);
  }
  if (query == CL_PROFILING_COMMAND_QUEUED || query == CL_PROFILING_COMMAND_SUBMIT) {
    return refuse(Rule::queued_time_waits_for_end);
  }
  StateLock lock;
  const bool is_gated = command.gates_followers();
  lock.unlock();
  return refuse(is_gated ? Rule::profiled_command_not_gated : Rule::profiled_command_complete);
}

// `stage` counts from CL_PROFILING_COMMAND_QUEUED.
bool has_time(const Command& command, Number stage) {
  constexpr Number start = CL_PROFILING_COMMAND_START - CL_PROFILING_COMMAND_QUEUED;
  const Behaviours& driver = behaviours();
  if (command.only_orders()) {
    const Number zeros = command.type == CL_COMMAND_MARKER ? driver.marker_zero_times : driver.barrier_zero_times;
    if (stage < zeros) {
      return false;
    }
  }
  if (stage > start && driver.zero_end_time_period > 0 && command.number % driver.zero_end_time_period == 0) {
    return false;
  }
  return stage < start || command.has_ended();
}

cl_ulong in_drivers_units(Nanoseconds time) {
  const auto unit = static_cast<std::uint64_t>(std::max<Number>(behaviours().picoseconds_per_profiling_unit, 1));
  const auto grain = static_cast<std::uint64_t>(std::max<Number>(behaviours().profiling_grain, 1));
  const cl_ulong units = time / unit * 1000 + time % unit * 1000 / unit;
  return units - units % grain;
}

Result<Answer> profiling_info(Event& event, cl_profiling_info query) {
  TRY(check_available(event, query));
  if (query < CL_PROFILING_COMMAND_QUEUED || query > CL_PROFILING_COMMAND_COMPLETE) {
    return refuse(Rule::query_known);
  }
  const Command& command = event.command();
  const Number stage = std::min<cl_profiling_info>(query, CL_PROFILING_COMMAND_END) - CL_PROFILING_COMMAND_QUEUED;
  const StateLock lock;
  const Nanoseconds times[] = {command.times.queued, command.times.submitted, command.times.started,
                               command.times.ended};
  return Answer::of<cl_ulong>(has_time(command, stage) ? in_drivers_units(on_clock(times[stage])) : 0);
}

}  // namespace

void add_profiling_entries(cl_icd_dispatch& table) { table.clGetEventProfilingInfo = entry<profiling_info>; }

}  // namespace clmimic::sim
