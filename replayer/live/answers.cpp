#include "replayer/live/answers.hpp"

#include "replayer/live/endings.hpp"
#include "replayer/recorded/diagnosis.hpp"

namespace clmimic {
namespace {

UserCallback notification_callback(const LiveCall& live) {
  const Call& call = live.call;
  if (call.spec().made == ObjectKind::context) {
    return {call.value("pfn_notify"), call.value("user_data")};
  }
  const Object* subject = live.replay.model.objects.find(dispatching_handle(call.id(), call.arguments));
  if (subject != nullptr && subject->kind == ObjectKind::context) {
    return static_cast<const Context*>(subject)->notify;
  }
  const auto context = subject != nullptr && subject->context ? subject->context : live.replay.notified_context.lock();
  return context ? context->notify : UserCallback{};
}

// A device's fault shows at later calls, which look the same without the launch that caused it.
void miss_if_fault_was_avoided(LiveCall& live, const Answer& answer) {
  constexpr cl_int nvidias_fault = -9999;
  if (answer.status != nvidias_fault && answer.status != CL_OUT_OF_RESOURCES &&
      answer.status != CL_INVALID_COMMAND_QUEUE) {
    return;
  }
  const Expectations& expectations = live.replay.playback.current();
  const Outcome* left_out = expectations.outcomes.oldest();
  if (left_out != nullptr && left_out->serial < expectations.answers.position() &&
      !expectations.has_several_threads()) {
    diverge(live, live.call.id(),
            fmt::format("\n  it failed in the recording, but after a command that the program has left out: {}",
                        show_call(live.replay.trace, expectations.process(), left_out->serial)));
  }
}

}  // namespace

bool is_held_up_by_other_threads(const LiveCall& live) {
  const Expectations& expectations = live.replay.playback.current();
  return !expectations.is_at_end() && expectations.has_several_threads();
}

AnswerRef find_answer(LiveCall& live, const Digest& key) {
  Playback& playback = live.replay.playback;
  const auto attempt = [&](Expectations& expectations) {
    if (AnswerRef answer = expectations.take_answer(key)) {
      playback.note_answer(key);
      return answer;
    }
    const AnswerRef last = expectations.answers.last(key);
    return last ? last : expectations.fact(key);
  };
  AnswerRef answer = playback.search(attempt);
  if (!answer && is_held_up_by_other_threads(live)) {
    live.wait_until([&] { return (answer = attempt(playback.current())) || !is_held_up_by_other_threads(live); },
                    catch_up_limit);
  }
  return !answer && playback.current().widen_horizon_to(key) ? attempt(playback.current()) : answer;
}

AnswerRef require_answer(LiveCall& live, const Digest& key) {
  AnswerRef answer = find_answer(live, key);
  if (!answer) {
    miss_call(live);
  }
  return answer;
}

void accept(LiveCall& live, const Answer& answer) {
  if (live.replay.history) {
    miss_if_fault_was_avoided(live, answer);
  }
  for (const Callback& told : answer.notifications) {
    if (const UserCallback callback = notification_callback(live); callback.function != 0) {
      live.replay.due_at_once.emplace_back([callback, told] {
        callback.call(told.text.c_str(), told.private_info.empty() ? nullptr : told.private_info.data(),
                      told.private_info.size());
      });
    }
  }
  if (!answer.finished) {
    end_as_recorded(live);
  }
  live.call.status = answer.status;
  live.calls_back_at_once = answer.called_back;
  const CallSpec& spec = live.call.spec();
  for (std::size_t index = spec.index_of(Role::value_out); const std::string& value : answer.values) {
    live.write_output(index++, value);
  }
}

}  // namespace clmimic
