#include "replayer/live/switching.hpp"

#include <pthread.h>
#include "icd/faults/failed_commands.hpp"

#include "icd/report.hpp"
#include "replayer/fallback/simulation.hpp"
#include "replayer/live/endings.hpp"

namespace clmimic {
namespace {

using fallback::Simulation;

Word root_handle(Word platform, std::optional<Word> device) {
  const Digest identity =
      device ? root_device_identity(platform_identity(platform), *device) : platform_identity(platform);
  const auto object = Replay::get().devices[identity.low].lock();
  return object ? object->handle : 0;
}

void switch_to_simulator(LiveCall& live, const std::string& message) {
  Replay& replay = live.replay;
  report(message);
  replay.playback.score().may_leave_leftovers = true;
  try {
    auto* simulation = new Simulation(*replay.history, {.table = &replay.handles.table(),
                                                        .handles = {},
                                                        .handles_used = 0,
                                                        .profile = replay.trace.file().path(),
                                                        .root_handle = root_handle,
                                                        .after_null_access = replay.after_null_access});
    // A fork must wait for the switch before it takes the simulator's locks, and the newest handler runs first.
    pthread_atfork([] { const std::lock_guard wait(Replay::get().mutex); }, nullptr, nullptr);
    replay.switching_thread = std::this_thread::get_id();
    replay.simulation = simulation;
    simulation->take_over();
    replay.switching_thread = std::thread::id();
  } catch (const std::exception& failure) {
    give_up(fmt::format("cannot go on in the simulator: {}", failure.what()));
  }
  ++replay.progress;
  replay.progressed.notify_all();
}

// Unlocks.
Simulation& leave_replay(LiveCall& live, const Miss& miss) {
  Replay& replay = live.replay;
  // A native kernel runs with no lock, and its results must be in the history.
  const auto is_alone = [&] { return replay.simulation != nullptr || replay.native_kernels_running == 0; };
  if (!is_alone()) {
    auto own_due = std::exchange(replay.due, {});
    auto own_due_at_once = std::exchange(replay.due_at_once, {});
    ++replay.waiting_threads;
    replay.progressed.wait_for(live.lock, replay.wait_limit, is_alone);
    --replay.waiting_threads;
    replay.due = std::move(own_due);
    replay.due_at_once = std::move(own_due_at_once);
  }
  const bool is_first = replay.simulation == nullptr;
  if (is_first) {
    switch_to_simulator(live, miss.message);
  }
  run_due_callbacks(replay, live.lock, false);
  if (is_first) {
    replay.simulation.load()->resume();
  }
  return *replay.simulation;
}

}  // namespace

Word go_on_in_simulator(LiveCall& live, const Miss& miss) {
  Simulation& simulation = leave_replay(live, miss);
  const Call& call = live.call;
  if (!live.has_taken_effect) {
    return simulate_call(simulation, call.id(), call.arguments, live.is_extension);
  }
  const cl_int status = simulation.await(live.waiting_command);
  return deliver(call.spec(), call.arguments, {status, status == CL_SUCCESS ? call.returned : 0});
}

void* simulated_function(const std::string& name) {
  LiveCall live(CallId::extension_function, {}, true);
  void* function = leave_replay(live, {unrecorded_miss(name)}).extension_function(name);
  if (function == nullptr) {
    give_up(fmt::format("the program called {}, which the simulator lacks", printable(name)));
  }
  return function;
}

Word simulate_call(Simulation& simulation, CallId id, const Arguments& arguments, bool is_extension) {
  // The simulator is another library, with a flag of its own. A marker keeps the command's event and place.
  if (const Call call(id, arguments); std::exchange(is_command_doomed, false) && call.has("event_wait_list") &&
                                      id != CallId::clEnqueueBarrierWithWaitList) {
    return simulate_call(simulation, CallId::clEnqueueMarkerWithWaitList,
                         {call.value("command_queue"), call.value("num_events_in_wait_list"),
                          call.value(Role::wait_list), call.value(Role::event_out)},
                         true);
  }
  Word result = 0;
  try {
    result = simulation.answer(id, arguments, is_extension);
  } catch (const Failure& failure) {
    give_up(failure.what());
  }
  // Those that the replay had made due may not have run yet.
  if (id == CallId::clFinish || id == CallId::clWaitForEvents) {
    Replay::get().callback_thread->let_finish();
  }
  return result;
}

const KernelKnowledge& simulated_kernels() {
  static constexpr KernelKnowledge knowledge{
      [](Word kernel) {
        const Simulation* simulation = Replay::get().simulation_for_caller();
        return simulation != nullptr ? simulation->kernels().memory_used_by(kernel)
                                     : std::vector<KernelKnowledge::MemoryUse>();
      },
      [](Word memory) {
        const Simulation* simulation = Replay::get().simulation_for_caller();
        return simulation != nullptr ? simulation->kernels().storage_of(memory) : 0;
      }};
  return knowledge;
}

}  // namespace clmimic
