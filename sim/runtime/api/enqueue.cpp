#include "sim/runtime/api/enqueue.hpp"

#include "icd/faults/fault_injector.hpp"
#include "sim/runtime/core/current_call.hpp"
#include "sim/runtime/core/device_faults.hpp"
#include "sim/runtime/core/scheduler.hpp"

namespace clmimic::sim {
namespace {

using EventList = std::vector<Ref<Event>>;

std::span<const cl_event> handles_in(const EventArguments& events) {
  return {events.wait_list, events.wait_list == nullptr ? 0 : events.wait_count};
}

Rule rule_broken_by(cl_event handle) {
  switch (state_of(handle, Event::kinds)) {
    case HandleState::null:
      return Rule::wait_list_has_no_null;
    case HandleState::other_kind:
      return Rule::wait_list_holds_events;
    default:
      return Rule::wait_list_events_valid;
  }
}

// It leaves out what is no event, if the driver lets that pass.
Result<EventList> look_up_wait_list(const EventArguments& events, const Context& context) {
  TRY(require(Rule::wait_count_has_list, events.wait_count == 0 || events.wait_list != nullptr));
  TRY(require(Rule::wait_list_has_count, events.wait_count != 0 || events.wait_list == nullptr));
  EventList found;
  for (cl_event handle : handles_in(events)) {
    if (Ref<Event> event = find_object<Event>(handle)) {
      TRY(require(Rule::wait_list_in_context, &event->context() == &context));
      found.push_back(std::move(event));
    } else {
      TRY(refuse(rule_broken_by(handle)));
    }
  }
  return found;
}

Status check_none_has_failed(const EventList& wait_list) {
  for (const Ref<Event>& event : wait_list) {
    const Command& earlier = event->command();
    if (earlier.status < 0 && !earlier.has_met_fault &&
        std::ranges::count(behaviours().calls_that_return_cause, spec_of(current_call).name) != 0) {
      return Status(earlier.failure);
    }
  }
  return {};
}

Status finish_blocking(const Queue& queue, Command& command) {
  wait_for(command);
  TRY(require(Rule::awaited_device_has_not_faulted, !is_faulted(queue)));
  if (!command.has_failed_event) {
    return Status(command.status);
  }
  return behaviours().blocking_calls_return_cause ? Status(command.failure) : refuse(Rule::blocking_command_succeeded);
}

}  // namespace

Status enqueue(Queue& queue, cl_command_type type, const EventArguments& events, CommandWork work, bool is_blocking,
               Accesses accesses) {
  TRY(require(Rule::queue_is_on_host, !queue.size()));
  const EventList wait_list = TRY(look_up_wait_list(events, queue.context()));
  TRY(require(Rule::device_has_not_faulted, !is_faulted(queue)));
  TRY(check_none_has_failed(wait_list));
  if (FaultInjector::get().is_active() && std::exchange(is_command_doomed, false)) {
    work = nullptr;
    accesses = {};
  }
  std::shared_ptr<Command> command =
      submit(queue, type, events.site, wait_list, std::move(work), accesses, is_blocking);
  if (is_blocking) {
    TRY(finish_blocking(queue, *command));
  }
  const bool is_kept = behaviours().last_event_references != 0 && !command->only_orders();
  Ref<Event> event;
  if (events.event != nullptr) {
    event = make_object<Event>(queue.context(), queue, std::move(command));
    *events.event = hand_out(event);
  }
  if (is_kept && queue.context().is_held_by_program()) {
    queue.context().keep_last_event(std::move(event));
  }
  return {};
}

bool would_be_gated(Queue& queue, const EventArguments& events) {
  const bool has_gate = std::ranges::any_of(handles_in(events), [](cl_event handle) {
    const Ref<Event> event = find_object<Event>(handle);
    const StateLock lock;
    return event && event->command().gates_followers();
  });
  const StateLock lock;
  const Queue::Backlog& backlog = queue.backlog();
  return has_gate || (!backlog.unfinished.empty() && backlog.unfinished.back()->gates_followers());
}

}  // namespace clmimic::sim
