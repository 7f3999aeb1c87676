#include "replayer/live/calls.hpp"

#include "icd/between_tests.hpp"
#include "icd/dispatch.hpp"
#include "icd/extension_stubs.hpp"
#include "icd/faults/fault_injector.hpp"
#include "icd/program_code.hpp"
#include "icd/report.hpp"
#include "replayer/live/answers.hpp"
#include "replayer/live/commands.hpp"
#include "replayer/live/creation.hpp"
#include "replayer/live/endings.hpp"
#include "replayer/live/events.hpp"
#include "replayer/live/faults.hpp"
#include "replayer/live/queries.hpp"
#include "replayer/live/switching.hpp"
#include "replayer/live/test_control.hpp"

namespace clmimic {
namespace {

struct StopReplay {
  template <typename Run>
  Word operator()(const ExtensionFunction& function, Run&& run) const {
    if (!Replay::get().history) {
      try {
        give_up_on_unrecorded(function.name);
      } catch (const ReplayStopped&) {
        // Where this call reports an error is not known, so it cannot return.
        std::ignore = std::fflush(nullptr);
        std::_Exit(exit_failure);
      }
    }
    std::atomic_ref(const_cast<void*&>(function.target)) = simulated_function(function.name);
    return run();
  }
};

Word replay_extension_call(CallId id, const Arguments& arguments);
constexpr cl_icd_dispatch extension_entries = make_dispatch_table<replay_extension_call>();

Word extension_function(const LiveCall& live) {
  const std::string_view name = live.call.bytes("func_name");
  const CallSpec* spec = find_extension_call(name);
  return to_word(spec != nullptr ? entry_of(extension_entries, spec->id)
                                 : ExtensionStubs<StopReplay>::stub_for(name, nullptr));
}

void read_code(LiveCall& live) {
  const Call& call = live.call;
  if (call.spec().made == ObjectKind::program) {
    live.code.pieces = read_program_code(call);
  } else if (call.spec().index_of(Role::options) != no_parameter) {
    if (const Program* program = live.replay.model.objects.find<Program>(call.value("program"))) {
      live.code.headers = read_included_headers(program->has_source ? std::string_view(program->text) : "",
                                                call.bytes(Role::options), embedded_headers(live.replay.model, call));
    }
  }
}

void note_call(const LiveCall& live) {
  if (live.replay.history) {
    live.replay.history->note_call(live.call, live.code);
  }
}

// What a call that the recording does not have at this point can be taken to return.
cl_int usual_status(const LiveCall& live) {
  const Call& call = live.call;
  const Parameter& first = call.spec().slots[0];
  if (first.role == Role::handle) {
    const Object* subject = live.replay.model.objects.find(call.arguments[0]);
    if (subject == nullptr || subject->kind != first.object) {
      return invalid_object_error(first.object);
    }
  }
  const bool lacks_list = first.role == Role::count && call.bytes(Role::wait_list).empty();
  const bool lacks_function = call.has("pfn_notify") && call.value("pfn_notify") == 0;
  return lacks_list || lacks_function ? CL_INVALID_VALUE : CL_SUCCESS;
}

void replay_routine(LiveCall& live, const Digest& key) {
  Call& call = live.call;
  const ThreadPosition thread = live.thread();
  const AnswerRef answer = live.replay.playback.current().take_nearby_answer(combine(key, thread.key), thread);
  if (answer) {
    accept(live, *answer);
  } else {
    call.status = usual_status(live);
  }
  if (call.id() == CallId::clFinish || call.id() == CallId::clWaitForEvents) {
    replay_wait(live, answer.get());
  } else if (call.id() == CallId::clSetEventCallback) {
    replay_event_callback(live, answer.get());
  } else if (call.id() == CallId::clSVMFree) {
    live.replay.svm_addresses.remove(call.value("svm_pointer"));
  }
  live.is_progress = call.id() != CallId::clFlush;
  note_call(live);
  apply(live.replay.model, call, key, live.code);
}

// A timer that is read more often than it was must still go forward.
void advance_timers(LiveCall& live) {
  constexpr cl_ulong step = 1'000'000;
  static std::array<cl_ulong, max_parameters> latest{};
  static const AtEndOfDriver forget_times([] { latest = {}; });
  for (std::size_t index = 1; index < live.call.spec().parameter_count && live.call.succeeded(); ++index) {
    if (auto* time = from_word<cl_ulong*>(live.call.arguments[index])) {
      cl_ulong& last = latest[live.call.spec().parameter_count - index];
      last = *time = *time > last ? *time : last + step;
      if (live.replay.history) {
        live.replay.history->note_time(last);
      }
    }
  }
}

void set_user_event(LiveCall& live) {
  if (const auto event = live.replay.model.objects.share<Event>(live.call.value("event"))) {
    for (const auto& action : std::exchange(event->when_run, {})) {
      action();
    }
  }
  run_ungated_commands(live);
}

AnswerRef answer_for_other(LiveCall& live, const Digest& key) {
  const Call& call = live.call;
  if (call.has("func_name")) {
    // The recorder has looked up every function that Khronos knows of, so any other is taken to be absent.
    const AnswerRef recorded = find_answer(live, key);
    return recorded ? recorded : std::make_shared<Answer>();
  }
  const Program* program =
      call.id() == CallId::clBuildProgram ? live.replay.model.objects.find<Program>(call.value("program")) : nullptr;
  if (program == nullptr || !program->is_reloaded) {
    return require_answer(live, key);
  }
  // The recording may have built this program only from its source.
  const AnswerRef recorded = live.replay.playback.current().take_nearby_answer(key, live.thread());
  auto success = std::make_shared<Answer>();
  success->called_back = true;
  return recorded ? recorded : success;
}

void replay_other(LiveCall& live, const Digest& key) {
  Replay& replay = live.replay;
  Call& call = live.call;
  const AnswerRef answer = answer_for_other(live, key);
  accept(live, *answer);
  if (const Word pointer = call.value(Role::svm_pointer);
      call.succeeded() && pointer != 0 && replay.model.svm_allocation_at(pointer) == 0) {
    give_up_on_unrecorded("fine-grained SVM");
  }
  note_call(live);
  live.has_taken_effect = true;
  apply(replay.model, call, key, live.code);
  switch (call.id()) {
    case CallId::clGetExtensionFunctionAddress:
    case CallId::clGetExtensionFunctionAddressForPlatform:
      call.returned = answer->returned != 0 ? extension_function(live) : 0;
      break;
    case CallId::clSetUserEventStatus:
      if (call.succeeded()) {
        set_user_event(live);
      }
      break;
    case CallId::clGetHostTimer:
    case CallId::clGetDeviceAndHostTimer:
      advance_timers(live);
      break;
    case CallId::clSetMemObjectDestructorCallback:
    case CallId::clSetContextDestructorCallback:
    case CallId::clSetProgramReleaseCallback:
      if (Object* object = call.succeeded() ? replay.model.objects.find(call.arguments[0]) : nullptr) {
        object->destructor_callbacks.push_back({call.value("pfn_notify"), call.value("user_data")});
      }
      break;
    default:
      break;
  }
}

void schedule_build_callback(LiveCall& live) {
  const Call& call = live.call;
  const bool has_built = call.succeeded() || live.calls_back_at_once || call.status == CL_BUILD_PROGRAM_FAILURE ||
                         call.status == CL_COMPILE_PROGRAM_FAILURE || call.status == CL_LINK_PROGRAM_FAILURE;
  if (call.value("pfn_notify") != 0 && has_built) {
    const Word program = call.id() == CallId::clLinkProgram ? call.returned : call.value("program");
    live.replay.due.emplace_back([callback = UserCallback{call.value("pfn_notify"), call.value("user_data")}, program] {
      callback.call(from_word<cl_program>(program));
    });
  }
}

void replay(LiveCall& live) {
  if (live.replay.simulation != nullptr) {
    throw Miss();
  }
  const CallSpec& spec = live.call.spec();
  read_code(live);
  const Digest key = key_of(live.replay.model, live.call, live.code);
  if (follows_its_thread(spec)) {
    replay_routine(live, key);
  } else if (spec.kind == CallKind::query) {
    replay_query(live, key);
    note_call(live);
  } else if (spec.kind == CallKind::create) {
    replay_creation(live, key);
  } else if (spec.kind == CallKind::command) {
    replay_command(live, key);
  } else if (spec.kind == CallKind::other) {
    replay_other(live, key);
  } else {
    // Programs try interop to see whether it is there, and a refusal replays like any other.
    const AnswerRef answer = find_answer(live, key);
    if (!answer || answer->status == CL_SUCCESS) {
      give_up_on_unrecorded(fmt::format("graphics interop ({})", spec.name));
    }
    accept(live, *answer);
  }
  if (spec.index_of(Role::options) != no_parameter) {
    schedule_build_callback(live);
  }
}

// The program's callbacks run outside this, so that what they throw stays theirs.
template <typename Work>
auto or_give_up(Work&& work) {
  try {
    return work();
  } catch (const std::exception& failure) {
    give_up(failure.what());
  }
}

Word conclude(LiveCall& live) {
  Replay& replay = live.replay;
  const Call& call = live.call;
  if (const Word errcode = call.value(Role::errcode); errcode != 0) {
    *from_word<cl_int*>(errcode) = call.status;
  }
  ++replay.playback.score().calls;
  if (live.is_progress) {
    ++replay.progress;
    if (replay.waiting_threads != 0) {
      replay.progressed.notify_all();
    }
  }
  run_due_callbacks(replay, live.lock, live.calls_back_at_once);
  if (live.has_waited_for_work) {
    replay.callback_thread->let_finish();
  }
  return call.spec().result == ResultKind::status ? to_word(call.status) : call.returned;
}

Word answer_call(CallId id, const Arguments& arguments, bool is_extension) {
  if (fallback::Simulation* simulation = or_give_up([] { return Replay::get().simulation_for_caller(); })) {
    return simulate_call(*simulation, id, arguments, is_extension);
  }
  LiveCall live = or_give_up([&] { return LiveCall(id, arguments, is_extension); });
  Miss miss;
  try {
    or_give_up([&] { replay(live); });
    return conclude(live);
  } catch (Miss& thrown) {
    miss = std::move(thrown);
  }
  return go_on_in_simulator(live, miss);
}

Word answer_or_fail(CallId id, const Arguments& arguments, bool is_extension) {
  // The program's own listings of platforms reach only the layer.
  if (!FaultInjector::get().is_active() || id == CallId::clGetPlatformIDs) {
    return answer_call(id, arguments, is_extension);
  }
  const CallSpec& spec = spec_of(id);
  return deliver(spec, arguments, answer_with_faults(spec, arguments, [&](const Arguments& passed) {
                   return attempt_by(spec, passed,
                                     [&](const Arguments& last) { return answer_call(id, last, is_extension); });
                 }));
}

Word replay_extension_call(CallId id, const Arguments& arguments) { return answer_or_fail(id, arguments, true); }

}  // namespace

Word replay_call(CallId id, const Arguments& arguments) { return answer_or_fail(id, arguments, false); }

}  // namespace clmimic
