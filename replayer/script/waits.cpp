#include "replayer/script/waits.hpp"

#include <csignal>

namespace clmimic::script {
namespace {

// Enough for the simulator to see a loop.
constexpr std::uint64_t most_idle_polls = 128;

bool is_crash(const Ending& ending) {
  constexpr std::array signals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
  return ending.kind == Ending::Kind::signalled && std::ranges::count(signals, ending.number) != 0;
}

}  // namespace

bool Waits::take(const RecordedCall& recorded) {
  switch (recorded.call.id()) {
    case CallId::clFinish:
      finish(recorded);
      return true;
    case CallId::clWaitForEvents:
      wait_for_events(recorded);
      return true;
    case CallId::clGetEventInfo:
    case CallId::clGetEventProfilingInfo:
      hear_poll(recorded);
      return true;
    case CallId::clSetEventCallback:
      set_callback(recorded);
      return true;
    default:
      idle_polls_ = recorded.call.spec().kind == CallKind::command ? 0 : idle_polls_;
      return false;
  }
}

const Event* Waits::held_event(Word handle) const {
  const Event* event = stage_.model.objects.find<Event>(handle);
  return event != nullptr && event->references != 0 && stage_.names.find(event) ? event : nullptr;
}

void Waits::add_event(Wait& wait, const Event& event) {
  const ObjectId id = wait.events.emplace_back(stage_.names.find(&event))->id;
  wait.gates.add(event.gates);
  if (const auto point = stage_.order.point_of(id)) {
    wait.points.push_back(*point);
  }
}

void Waits::finish(const RecordedCall& recorded) {
  const auto queue = stage_.model.objects.share<Queue>(recorded.call.value("command_queue"));
  Issue issue = translate(stage_, recorded);
  if (!queue || queue->references == 0) {
    stage_.draft.add(std::move(issue));
    return;
  }
  const Gates gates = queue->order.outstanding();
  if (!overlapped_others(recorded) && !gates.any_closed()) {
    stage_.draft.add(std::move(issue));
    stage_.order.learn({stage_.order.end_of(queue.get())}, recorded.finished && recorded.call.succeeded());
    return;
  }
  // A later clFinish would wait for other threads' commands too.
  Issue marker = stage_.draft.added_call(CallId::clEnqueueMarker, issue.operands);
  NameRef event = stage_.draft.add_event(marker);
  stage_.draft.add(std::move(marker));
  stage_.draft.add_call(CallId::clFlush, issue.operands);
  put_off(recorded, std::move(event), stage_.order.end_of(queue.get()), gates);
}

void Waits::wait_for_events(const RecordedCall& recorded) {
  Issue issue = translate(stage_, recorded);
  Wait wait;
  std::vector<const Object*> queues;
  for (const Word handle : words_in(recorded.call.bytes(Role::wait_list))) {
    if (const Event* event = held_event(handle)) {
      add_event(wait, *event);
      queues.push_back(event->parent.get());
    }
  }
  const cl_int status = recorded.call.status;
  const bool was_refused = status == CL_INVALID_VALUE || status == CL_INVALID_EVENT || status == CL_INVALID_CONTEXT ||
                           wait.events.empty() || wait.events.size() != recorded.call.value("num_events");
  if (was_refused || (!overlapped_others(recorded) && !wait.gates.any_closed())) {
    if (!wait.gates.any_closed()) {
      stage_.draft.add(std::move(issue));
    }
    if (!was_refused) {
      stage_.order.learn(std::move(wait.points), recorded.finished && status == CL_SUCCESS);
    }
    return;
  }
  for (const NameRef& event : wait.events) {
    stage_.draft.add_call(CallId::clRetainEvent, {object(event->id)});
  }
  std::ranges::sort(queues);
  queues.erase(std::ranges::unique(queues).begin(), queues.end());
  for (const Object* queue : queues) {
    if (queue != nullptr && queue->references != 0) {
      stage_.draft.add_call(CallId::clFlush, {object(stage_.names.id_of(queue))});
    }
  }
  put_off(recorded, std::move(wait));
}

void Waits::put_off(const RecordedCall& recorded, NameRef event, Point point, Gates gates) {
  put_off(recorded, {.events = {std::move(event)}, .points = {point}, .gates = std::move(gates)});
}

void Waits::put_off(const RecordedCall& recorded, Wait wait) {
  wait.serial = recorded.serial;
  wait.stands_for = recorded.call.id();
  wait.never_returned = !recorded.finished;
  if (wait.never_returned) {
    unfinished_.push_back(std::move(wait));
    return;
  }
  // clFinish succeeds where a wait for its marker would tell of a command's failure.
  if (!recorded.call.succeeded() || recorded.call.id() == CallId::clWaitForEvents) {
    wait.status = recorded.call.status;
  }
  stage_.later.emplace(recorded.finished_before, [this, wait = std::move(wait)] {
    // If they are still closed, the driver had the commands of two threads in another order than they began in.
    if (!wait.gates.any_closed()) {
      complete(wait);
    }
  });
}

void Waits::complete(const Wait& wait) {
  std::vector<ObjectId> ids;
  std::ranges::transform(wait.events, std::back_inserter(ids), &Name::id);
  const Serial current = std::exchange(stage_.draft.serial, wait.serial);
  Issue issue = stage_.draft.added_call(CallId::clWaitForEvents, {number(ids.size()), objects(ids)});
  issue.stands_for = wait.stands_for;
  issue.status = wait.status;
  issue.never_returned = wait.never_returned;
  issue.is_added = !wait.status && !wait.never_returned;
  stage_.draft.add(std::move(issue));
  stage_.order.learn(wait.points, wait.status.value_or(CL_SUCCESS) == CL_SUCCESS && !wait.never_returned);
  for (const ObjectId id : ids) {
    stage_.draft.add_call(CallId::clReleaseEvent, {object(id)});
  }
  stage_.draft.serial = current;
}

void Waits::hear_poll(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  const std::string_view answer = call.bytes(Role::array_out);
  const bool asks_status = call.id() == CallId::clGetEventInfo;
  const Event* event = held_event(call.value("event"));
  if (recorded.by_recorder || event == nullptr ||
      (asks_status && call.value("param_name") != CL_EVENT_COMMAND_EXECUTION_STATUS)) {
    return;
  }
  const ObjectId id = stage_.names.id_of(event);
  // A poll may be all that tells the program of a fault.
  if (is_vendor_error(call.status) && !event->gates.any_closed()) {
    stage_.draft.wait_for(id);
    stage_.order.learn({stage_.order.point_of(id).value_or(Point{})}, false);
    stage_.draft.add(translate(stage_, recorded));
  }
  if (!call.succeeded() || answer.empty()) {
    return;
  }
  if (asks_status && load<cl_int>(answer) > CL_COMPLETE) {
    if (stage_.options.issues_telling_queries && !event->gates.any_closed() && ++idle_polls_ <= most_idle_polls) {
      stage_.draft.add_call(call.id(), {object(id), number(CL_EVENT_COMMAND_EXECUTION_STATUS), number(sizeof(cl_int)),
                                        output(sizeof(cl_int))});
    }
    return;
  }
  const std::optional<Point> point = stage_.order.point_of(id);
  if (!point || stage_.order.is_known(*point) || id == last_polled_) {
    return;
  }
  last_polled_ = id;
  const bool succeeded = !asks_status || load<cl_int>(answer) == CL_COMPLETE;
  Wait wait{.serial = recorded.serial};
  add_event(wait, *event);
  if (overlapped_others(recorded)) {
    stage_.draft.add_call(CallId::clRetainEvent, {object(id)});
    stage_.later.emplace(recorded.finished_before, [this, wait] {
      if (!wait.gates.any_closed()) {
        complete(wait);
      }
    });
  } else if (!wait.gates.any_closed()) {
    stage_.draft.wait_for(id);
    stage_.order.learn(std::move(wait.points), succeeded);
  }
}

void Waits::set_callback(const RecordedCall& recorded) {
  const Event* event = held_event(recorded.call.value("event"));
  if (event == nullptr || event->gate || recorded.callback_status.value_or(CL_RUNNING) > CL_COMPLETE) {
    return;
  }
  Wait& wait = for_callbacks_[recorded.serial];
  wait.serial = recorded.serial;
  add_event(wait, *event);
  stage_.draft.add_call(CallId::clRetainEvent, {object(wait.events.front()->id)});
}

void Waits::hear_callbacks(const std::vector<BegunCallback>& callbacks) {
  for (const BegunCallback& callback : callbacks) {
    if (const auto wait = for_callbacks_.extract(callback.set_by)) {
      if (!wait.mapped().gates.any_closed()) {
        complete(wait.mapped());
      }
    } else if (callback.kind != CallbackKind::event && callback.kind != CallbackKind::build) {
      // Nothing says which commands a destructor or a native kernel told the program of.
      stage_.order.finish_all();
    }
  }
}

void Waits::end(bool has_exited) {
  // If the process exited or crashed instead, another thread might yet have set the user events.
  const bool may_have_hung = !has_exited && !is_crash(stage_.trace.header().ending) && stage_.trace.shortfall().empty();
  for (const Wait& wait : std::exchange(unfinished_, {})) {
    if (may_have_hung || !wait.gates.any_closed()) {
      complete(wait);
    }
  }
  stage_.order.finish_all(has_exited);
}

}  // namespace clmimic::script
