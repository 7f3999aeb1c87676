// Events, wait lists, and the commands that only order others.

#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/scheduler.hpp"

namespace clmimic::sim {
namespace {

using EventList = std::vector<Ref<Event>>;

// They must be of `context`, or if that is null of any one context.
Result<EventList> look_up_events(std::span<const cl_event> handles, Rule validity, const Context* context) {
  EventList events;
  events.reserve(handles.size());
  for (cl_event handle : handles) {
    events.push_back(TRY(look_up<Event>(handle, validity)));
    context = context == nullptr ? &events.back()->context() : context;
    TRY(require(Rule::wait_list_in_context, &events.back()->context() == context));
  }
  return events;
}

Result<EventList> look_up_event_list(cl_uint count, const cl_event* handles, const Context* context) {
  TRY(require(Rule::event_list_given, count != 0 && handles != nullptr));
  return look_up_events({handles, count}, Rule::event_valid, context);
}

Status wait_for_events(cl_uint count, const cl_event* handles) {
  bool have_succeeded = true;
  const EventList events = TRY(look_up_event_list(count, handles, nullptr));
  for (const Ref<Event>& event : events) {
    wait_for(event->command());
    have_succeeded = have_succeeded && event->command().status == CL_COMPLETE;
  }
  return require(Rule::awaited_events_succeeded, have_succeeded);
}

Result<Answer> event_info(Event& event, cl_event_info query) {
  switch (query) {
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      return Answer::of<cl_int>(poll(event.command()));
    case CL_EVENT_COMMAND_QUEUE:
      return Answer::of<cl_command_queue>(handle_or_null(event.queue()));
    case CL_EVENT_CONTEXT:
      return Answer::of<cl_context>(event.context().handle());
    case CL_EVENT_COMMAND_TYPE:
      return Answer::of<cl_command_type>(event.command().type);
    case CL_EVENT_REFERENCE_COUNT:
      return Answer::of<cl_uint>(event.reference_count());
    default:
      return refuse(Rule::query_known);
  }
}

Result<Answer> profiling_info(Event& event, cl_profiling_info query) {
  const Command& command = event.command();
  const cl_int status = command.status;
  TRY(require(Rule::profiling_enabled, command.is_profiled));
  TRY(require(Rule::profiled_command_complete, status == CL_COMPLETE));
  const Command::Times times = status <= CL_COMPLETE ? command.times : Command::Times();
  switch (query) {
    case CL_PROFILING_COMMAND_QUEUED:
      return Answer::of<cl_ulong>(times.queued);
    case CL_PROFILING_COMMAND_SUBMIT:
      return Answer::of<cl_ulong>(times.submitted);
    case CL_PROFILING_COMMAND_START:
      return Answer::of<cl_ulong>(times.started);
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE:
      return Answer::of<cl_ulong>(times.ended);
    default:
      return refuse(Rule::query_known);
  }
}

Result<Ref<Event>> create_user_event(Context& context) {
  return make_object<Event>(context, Ref<Queue>(), std::make_shared<Command>());
}

Status set_user_event_status(Event& event, cl_int status) {
  TRY(require(Rule::event_is_user_event, event.queue() == nullptr));
  TRY(require(Rule::user_event_status_valid, status <= CL_COMPLETE));
  return require(Rule::user_event_set_once, end_user_command(event.command(), status));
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
  submit(queue, CL_COMMAND_BARRIER, events, nullptr);
  return {};
}

}  // namespace

Status enqueue(Queue& queue, cl_command_type type, const EventArguments& events, CommandWork work, bool is_blocking) {
  TRY(require(Rule::wait_list_matches_count, (events.wait_count == 0) == (events.wait_list == nullptr)));
  const std::span handles(events.wait_list, events.wait_list == nullptr ? 0 : events.wait_count);
  const EventList wait_list = TRY(look_up_events(handles, Rule::wait_list_events_valid, &queue.context()));
  std::shared_ptr<Command> command = submit(queue, type, wait_list, std::move(work));
  if (is_blocking) {
    wait_for(*command);
    TRY(command->has_failed_event ? refuse(Rule::awaited_events_succeeded) : Status(command->status));
  }
  if (events.event != nullptr) {
    *events.event = hand_out(make_object<Event>(queue.context(), queue, std::move(command)));
  }
  return {};
}

void add_event_entries(cl_icd_dispatch& table) {
  table.clWaitForEvents = entry<wait_for_events>;
  table.clGetEventInfo = entry<event_info>;
  table.clGetEventProfilingInfo = entry<profiling_info>;
  table.clCreateUserEvent = entry<create_user_event>;
  table.clRetainEvent = entry<retain_object<Event>>;
  table.clReleaseEvent = entry<release_object<Event>>;
  table.clSetUserEventStatus = entry<set_user_event_status>;
  table.clSetEventCallback = entry<set_event_callback>;
  table.clEnqueueMarker = entry<enqueue_marker>;
  table.clEnqueueMarkerWithWaitList = entry<enqueue_marker_with_list>;
  table.clEnqueueBarrier = entry<enqueue_barrier>;
  table.clEnqueueBarrierWithWaitList = entry<enqueue_barrier_with_list>;
  table.clEnqueueWaitForEvents = entry<enqueue_wait_for_events>;
}

}  // namespace clmimic::sim
