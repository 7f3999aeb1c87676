#include "replayer/live/events.hpp"

#include "icd/between_tests.hpp"
#include "replayer/live/answers.hpp"
#include "replayer/live/commands.hpp"
#include "replayer/live/endings.hpp"
#include "replayer/live/queries.hpp"

namespace clmimic {
namespace {

// Ends a program that does nothing but ask about work that will never finish.
void check_for_endless_polling(LiveCall& live, std::string_view reason) {
  using Clock = std::chrono::steady_clock;
  static std::uint64_t progress_seen = UINT64_MAX;
  static Clock::time_point since;
  static const AtEndOfDriver forget_progress([] { progress_seen = UINT64_MAX; });
  if (std::exchange(progress_seen, live.replay.progress) != live.replay.progress) {
    since = Clock::now();
  } else if (Clock::now() - since > live.wait_limit()) {
    diverge(live, live.call.id(),
            fmt::format("\n  it has polled for {:.3g} seconds {}; --wait-limit allows longer",
                        live.wait_limit().count(), reason));
  }
}

cl_int next_status(LiveCall& live, Event& event, const Digest& key) {
  Expectations& expectations = live.replay.playback.current();
  if (event.gates.any_closed() || (!event.gate && !event.outcome)) {
    check_for_endless_polling(live, "for work that waits for a user event which nothing sets");
    const AnswerRef fact = event.gate ? nullptr : expectations.seek([&] { return expectations.fact(key); });
    return event.gate ? CL_SUBMITTED : std::max(fact ? load<cl_int>(fact->array) : CL_QUEUED, CL_RUNNING);
  }
  if (event.gate) {
    return event.gate->failure();
  }
  Outcome& outcome = *event.outcome;
  const auto is_known = [&] {
    return outcome.next_poll < outcome.polls.size() || (!outcome.polls.empty() && outcome.polls.back() <= CL_COMPLETE);
  };
  expectations.seek([&] { return is_known() || outcome.is_final; });
  // A program that polls less than it did, and then waits, skips to the end.
  const bool is_waited_for = event.status_seen <= CL_COMPLETE ||
                             event.place_in_queue <= static_cast<const Queue&>(*event.parent).finished_up_to;
  if (outcome.next_poll < outcome.polls.size() && !is_waited_for) {
    return outcome.polls[outcome.next_poll++];
  }
  if (is_waited_for && !outcome.polls.empty()) {
    expectations.seek([&] { return outcome.polls.back() <= CL_COMPLETE || outcome.is_final; });
  }
  if (event.lacks_results) {
    repeat_crash_between_calls(live);
    check_for_endless_polling(live, "for a read that the recorded program never saw finish");
    return CL_RUNNING;
  }
  if (!is_known()) {
    repeat_crash_between_calls(live);
  }
  return final_status(event);
}

}  // namespace

cl_int final_status(const Event& event) {
  if (event.gate) {
    return event.gate->failure();
  }
  const cl_int recorded = event.outcome ? event.outcome->status : CL_COMPLETE;
  const bool is_cancelled = event.gates.failure() < 0 && (!event.outcome || event.outcome->polls.empty());
  return recorded == CL_COMPLETE && is_cancelled ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : recorded;
}

bool replay_event_query(LiveCall& live, Event& event, const Digest& key) {
  const Call& call = live.call;
  const Word query = call.value("param_name");
  Expectations& expectations = live.replay.playback.current();
  if (call.id() == CallId::clGetEventInfo && query == CL_EVENT_COMMAND_EXECUTION_STATUS) {
    const AnswerRef failure = expectations.take_nearby_answer(exact_query_key(call, key), live.thread());
    if (failure && (!failure->finished || failure->status != CL_SUCCESS)) {
      accept(live, *failure);
      return true;
    }
    const cl_int status = next_status(live, event, key);
    event.status_seen = event.status_seen < CL_COMPLETE ? event.status_seen : std::min(event.status_seen, status);
    answer_with(live, bytes_of(event.status_seen));
    return true;
  }
  const Word point = query - CL_PROFILING_COMMAND_QUEUED;
  if (call.id() != CallId::clGetEventProfilingInfo || point >= profiling_points || !event.outcome ||
      event.lacks_results) {
    return false;
  }
  const Outcome& outcome = *event.outcome;
  expectations.seek([&] { return outcome.times[point] || outcome.is_final; });
  if (outcome.times[point]) {
    event.status_seen = std::min(event.status_seen, CL_COMPLETE);
    answer_with(live, bytes_of(*outcome.times[point]));
  }
  return outcome.times[point].has_value();
}

void replay_wait(LiveCall& live, const Answer* answer) {
  Call& call = live.call;
  const ObjectTable& objects = live.replay.model.objects;
  if (answer == nullptr) {
    repeat_crash_between_calls(live);
  }
  const auto queue = objects.share<Queue>(call.value("command_queue"));
  std::vector<std::shared_ptr<Event>> events;
  Gates gates = queue ? queue->order.outstanding() : Gates();
  for (const Word handle : words_in(call.bytes(Role::wait_list))) {
    if (auto event = objects.share<Event>(handle)) {
      gates.add(event->gates);
      events.push_back(std::move(event));
    } else if (answer == nullptr) {
      call.status = CL_INVALID_EVENT;
    }
  }
  if (!call.succeeded() && call.status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
    return;
  }
  wait_for_work(live, gates,
                [&] { return queue ? queue->lacks_results : std::ranges::any_of(events, &Event::lacks_results); });

  for (const auto& event : events) {
    event->status_seen = std::min(event->status_seen, CL_COMPLETE);
    if (auto* its_queue = static_cast<Queue*>(event->parent.get()); its_queue != nullptr && its_queue->order.in_order) {
      its_queue->finished_up_to = std::max(its_queue->finished_up_to, event->place_in_queue);
    }
    if (answer == nullptr && final_status(*event) < 0) {
      call.status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
  }
  if (queue && !gates.any_closed()) {
    queue->finished_up_to = queue->commands_run;
  }
}

void replay_event_callback(LiveCall& live, const Answer* answer) {
  const Call& call = live.call;
  const auto event = live.replay.model.objects.share<Event>(call.value("event"));
  if (!call.succeeded() || !event || call.value("pfn_notify") == 0) {
    return;
  }
  const auto wanted = static_cast<cl_int>(call.value("command_exec_callback_type"));
  const std::optional<cl_int> recorded = answer != nullptr ? answer->callback_status : std::nullopt;
  const bool was_never_called = answer != nullptr && !recorded;
  if (was_never_called) {
    repeat_crash_between_calls(live);
  }
  if (live.replay.history && event->lacks_results) {
    miss_unfinished_read(live);
  }
  auto schedule = [&replay = live.replay, weak = std::weak_ptr(event), wanted, recorded, was_never_called,
                   callback = UserCallback{call.value("pfn_notify"), call.value("user_data")}] {
    const auto reached = weak.lock();
    const cl_int ending = reached ? final_status(*reached) : CL_COMPLETE;
    // Some drivers drop the callbacks of a command that failed.
    if (!reached || (was_never_called && (ending < 0 || reached->lacks_results))) {
      return;
    }
    reached->status_seen = std::min(reached->status_seen, wanted);
    if (replay.history) {
      replay.history->note_callback_due(reached->handle);
    }
    replay.due.emplace_back(
        [&replay, held = reached, callback,
         status = ending < 0 ? recorded.value_or(ending) : std::min(wanted, recorded.value_or(wanted))]() mutable {
          callback.call(from_word<cl_event>(held->handle), status);
          release_held_event(replay, std::move(held));
        });
  };
  // A user event counts as submitted from the start.
  const bool is_reached = event->gate ? !event->gate->is_closed() || wanted == CL_SUBMITTED : event->outcome != nullptr;
  if (is_reached) {
    schedule();
  } else {
    event->when_run.emplace_back(std::move(schedule));
    if (live.replay.history) {
      live.replay.history->note_waiting_callback(call);
    }
  }
}

}  // namespace clmimic
