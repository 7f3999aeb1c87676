// Events, and the commands that only order others.

#include "sim/checks/host/deadlock.hpp"
#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/device_faults.hpp"
#include "sim/runtime/core/scheduler.hpp"

namespace clmimic::sim {
namespace {

using EventList = std::vector<Ref<Event>>;

// They must be of `context`, or if that is null of any one context.
Result<EventList> look_up_event_list(cl_uint count, const cl_event* handles, const Context* context) {
  TRY(require(Rule::event_list_or_count_given, count != 0 || handles != nullptr));
  TRY(require(Rule::event_list_given, (count == 0) == (handles == nullptr)));
  EventList events;
  events.reserve(count);
  for (cl_event handle : std::span(handles, count)) {
    events.push_back(TRY(look_up<Event>(handle, Rule::listed_events_valid)));
    context = context == nullptr ? &events.back()->context() : context;
    TRY(require(Rule::wait_list_in_context, &events.back()->context() == context));
  }
  return events;
}

bool is_faulted(const Event& event) { return event.queue() != nullptr && is_faulted(*event.queue()); }

Status wait_for_events(cl_uint count, const cl_event* handles) {
  const EventList events = TRY(look_up_event_list(count, handles, nullptr));
  // A wait that has anything to do flushes its own queue, but an earlier event may depend on a later one.
  for (const Ref<Event>& event : events) {
    if (event->queue() != nullptr && (&event != events.data() || event->command().order.is_learnt)) {
      flush(*event->queue());
    }
  }
  for (const Ref<Event>& event : events) {
    wait_for(event->command());
  }
  for (const Ref<Event>& event : events) {
    const bool has_succeeded = event->command().failure == CL_SUCCESS;
    if (event->queue() == nullptr) {
      TRY(require(Rule::awaited_user_events_succeeded, has_succeeded));
    } else {
      const bool is_read = event->command().type == CL_COMMAND_READ_BUFFER;
      TRY(require(is_read ? Rule::awaited_read_has_not_faulted : Rule::awaited_device_has_not_faulted,
                  !event->command().has_met_fault));
      TRY(require(Rule::awaited_events_succeeded, has_succeeded));
    }
  }
  return {};
}

Result<Answer> event_answer(Event& event, cl_event_info query) {
  const cl_command_type type = event.command().type;
  switch (query) {
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      return Answer::of<cl_int>(show_status(event.command()));
    case CL_EVENT_COMMAND_QUEUE:
      return Answer::of<cl_command_queue>(handle_or_null(event.queue()));
    case CL_EVENT_CONTEXT:
      return Answer::of<cl_context>(event.context().handle());
    case CL_EVENT_COMMAND_TYPE:
      return Answer::of<cl_command_type>(
          type == CL_COMMAND_TASK && behaviours().tasks_are_ranges ? CL_COMMAND_NDRANGE_KERNEL : type);
    case CL_EVENT_REFERENCE_COUNT:
      return Answer::of<cl_uint>(event.reference_count());
    default:
      return refuse(Rule::query_known);
  }
}

// A driver that tells of a fault here gives the status as well.
Status event_info(Event& event, cl_event_info query, std::size_t capacity, void* value, std::size_t* size) {
  TRY(TRY(event_answer(event, query)).deliver(capacity, value, size));
  return require(Rule::device_has_not_faulted, query != CL_EVENT_COMMAND_EXECUTION_STATUS || !is_faulted(event));
}

Result<Ref<Event>> create_user_event(Context& context) {
  auto command = std::make_shared<Command>();
  Ref<Event> event = make_object<Event>(context, Ref<Queue>(), command);
  command->enqueued_at = event->made_at();
  note_user_event(command);
  return event;
}

Status set_user_event_status(Event& event, cl_int status) {
  Command& command = event.command();
  TRY(require(Rule::set_event_not_finished_marker, command.type != CL_COMMAND_MARKER || !command.has_ended()));
  TRY(require(Rule::event_is_user_event, event.queue() == nullptr));
  TRY(require(Rule::user_event_status_valid, status <= CL_COMPLETE));
  if (status <= command.status && set_user_status(command, status) > CL_COMPLETE) {
    return {};
  }
  TRY(require(Rule::user_event_set_once, !command.has_ended()));
  TRY(require(Rule::user_event_status_advances, status <= command.status));
  // Too late for the commands that waited for it.
  command.status = status;
  return {};
}

Status release_event(Event& event) {
  TRY(release_object(event));
  if (event.is_held_by_program()) {
    return {};
  }
  if (event.queue() == nullptr && behaviours().abandoned_user_event_status < 0) {
    set_user_status(event.command(), behaviours().abandoned_user_event_status);
  }
  if (event.queue() == nullptr && !event.command().has_ended()) {
    note_user_event_released(event.command());
  }
  if (behaviours().callbacks_wait_for_release) {
    notice_release(event.command());
  }
  return {};
}

Status set_event_callback(Event& event, cl_int status, void (*function)(cl_event, cl_int, void*), void* user_data) {
  TRY(require(Rule::callback_given, function != nullptr));
  TRY(require(Rule::callback_status_valid, status == CL_SUBMITTED || status == CL_RUNNING || status == CL_COMPLETE));
  add_callback({event, status, function, user_data});
  return {};
}

Status enqueue_marker_with_list(Queue& queue, EventArguments events) {
  return enqueue(queue, CL_COMMAND_MARKER, events, nullptr);
}

Status enqueue_barrier_with_list(Queue& queue, EventArguments events) {
  return enqueue(queue, CL_COMMAND_BARRIER, events, nullptr);
}

Status enqueue_marker(Queue& queue, cl_event* event) {
  TRY(require(Rule::marker_event_wanted, event != nullptr));
  return enqueue_marker_with_list(queue, {.event = event});
}

Status enqueue_barrier(Queue& queue) { return enqueue_barrier_with_list(queue, {}); }

Status enqueue_wait_for_events(Queue& queue, cl_uint count, const cl_event* handles) {
  const EventList events = TRY(look_up_event_list(count, handles, &queue.context()));
  TRY(refuse(Rule::enqueued_wait_implemented));
  return enqueue_barrier_with_list(queue, {count, handles});
}

}  // namespace

void add_event_entries(cl_icd_dispatch& table) {
  table.clWaitForEvents = entry<wait_for_events>;
  table.clGetEventInfo = entry<event_info>;
  table.clCreateUserEvent = entry<create_user_event>;
  table.clRetainEvent = entry<retain_object<Event>>;
  table.clReleaseEvent = entry<release_event>;
  table.clSetUserEventStatus = entry<set_user_event_status>;
  table.clSetEventCallback = entry<set_event_callback>;
  table.clEnqueueMarker = entry<enqueue_marker>;
  table.clEnqueueMarkerWithWaitList = entry<enqueue_marker_with_list>;
  table.clEnqueueBarrier = entry<enqueue_barrier>;
  table.clEnqueueBarrierWithWaitList = entry<enqueue_barrier_with_list>;
  table.clEnqueueWaitForEvents = entry<enqueue_wait_for_events>;
}

}  // namespace clmimic::sim
