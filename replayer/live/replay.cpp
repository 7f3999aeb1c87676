#include "replayer/live/replay.hpp"

#include <pthread.h>
#include <unistd.h>

#include "icd/dispatch.hpp"
#include "icd/report.hpp"
#include "icd/settings.hpp"
#include "icd/wait_limit.hpp"
#include "replayer/fallback/simulation.hpp"
#include "replayer/live/calls.hpp"
#include "replayer/live/switching.hpp"
#include "replayer/on_miss.hpp"

namespace clmimic {
namespace {

constexpr cl_icd_dispatch entry_points = make_dispatch_table<replay_call>();

struct LiveThread {
  ThreadPosition position;
  std::uint32_t generation = 0;
  std::uint32_t cassette = 0;
};
thread_local LiveThread live_thread;

// Null unless the process is a test's.
Replay* cassette = nullptr;
std::uint32_t cassettes_begun = 0;
// They outlast a cassette, as a later test may still have one. Under the replay's mutex.
auto& all_handles = *new std::deque<const cl_icd_dispatch*>;

std::string trace_path() {
  if (settings::trace.value().empty()) {
    throw Failure(fmt::format("the replayer has no trace; use 'clmimic replay', or set {}", settings::trace.variable));
  }
  return std::string(settings::trace.value());
}

void before_fork() {
  Replay::get().mutex.lock();
  Replay::get().playback.before_fork();
}

void after_fork_in_child() {
  Replay& replay = Replay::get();
  replay.playback.after_fork_in_child();
  // The other threads are gone, and whatever they were waiting on or holding is abandoned.
  std::ignore = replay.callback_thread.release();
  replay.callback_thread = std::make_unique<CallbackThread>();
  new (&replay.progressed) std::condition_variable;
  replay.waiting_threads = 0;
  replay.native_kernels_running = 0;
  if (replay.simulation != nullptr) {
    // No call of the child's will come this way to give it a score.
    replay.playback.score();
  }
  replay.mutex.unlock();
}

}  // namespace

Word Handles::take(fallback::History* history) {
  // A handle rests before it is used again, so that a stale one is most likely seen as such.
  constexpr std::size_t resting = 4096;
  if (released_.size() <= resting) {
    return history != nullptr ? history->new_handle(table_) : to_word(&all_handles.emplace_back(&table_));
  }
  const Word handle = released_.front();
  released_.pop_front();
  return handle;
}

Scoreboard& shared_scoreboard() {
  // A process that outlives the launcher has nobody to tell, and goes on alone.
  const auto has_launcher = [](const std::string& path) { return access(path.c_str(), R_OK | W_OK) == 0; };
  static Scoreboard& scoreboard =
      *new Scoreboard(has_launcher(std::string(settings::scoreboard.value())) ? settings::scoreboard.value() : "");
  return scoreboard;
}

Replay& Replay::get() {
  if (cassette != nullptr) {
    return *cassette;
  }
  static Replay& replay =
      *new Replay(trace_path(), entry_points, shared_scoreboard(), should_simulate_misses(settings::on_miss.value()));
  return replay;
}

void Replay::restart(const std::string& path, const cl_icd_dispatch& table) {
  static std::unique_ptr<Scoreboard>& board = *new std::unique_ptr<Scoreboard>;
  auto new_board = std::make_unique<Scoreboard>("");
  if (const std::unique_ptr<Replay> old(std::exchange(cassette, new Replay(path, table, *new_board, false))); old) {
    // That thread never ends. What the test has left goes without a word to the program.
    cassette->callback_thread = std::move(old->callback_thread);
    old->model.objects.on_destruction = [](Object& /*object*/) {};
  }
  board = std::move(new_board);
  ++cassettes_begun;
}

Replay::Replay(const std::string& path, const cl_icd_dispatch& table, Scoreboard& board, bool simulates_misses)
    : trace(path),
      knowledge(trace, Exemptions::from_environment()),
      scoreboard(board),
      playback(knowledge, board, settings::partial.value() == "1"),
      model(knowledge),
      history(simulates_misses ? std::make_unique<fallback::History>(model) : nullptr),
      handles(table),
      wait_limit(wait_limit_seconds()) {
  model.translate_value = [this](std::string& bytes) { svm_addresses.to_recorded(bytes); };
  model.objects.on_destruction = [this](Object& object) {
    if (simulation != nullptr) {
      return;
    }
    if (history) {
      history->note_destruction(object);
    }
    for (const UserCallback& callback : std::views::reverse(object.destructor_callbacks)) {
      due_at_once.emplace_back([callback, handle = object.handle] { callback.call(from_word<void*>(handle)); });
    }
    handles.give_back(object.handle);
  };
  [[maybe_unused]] static const int once =
      pthread_atfork(before_fork, [] { Replay::get().mutex.unlock(); }, after_fork_in_child);
}

Word Replay::add_object(std::shared_ptr<Object> object) {
  const Word handle = handles.take(history.get());
  if (object->kind == ObjectKind::platform || object->kind == ObjectKind::device) {
    devices[object->identity.low] = object;
  }
  model.objects.add(handle, std::move(object));
  return handle;
}

fallback::Simulation* Replay::simulation_for_caller() const {
  fallback::Simulation* started = simulation;
  if (started == nullptr) {
    return nullptr;
  }
  const std::thread::id switcher = switching_thread;
  return switcher == std::thread::id() || switcher == std::this_thread::get_id() ? started : nullptr;
}

void run_due_callbacks(Replay& replay, std::unique_lock<std::mutex>& lock, bool all_at_once) {
  if (replay.due.empty() && replay.due_at_once.empty()) {
    lock.unlock();
    return;
  }
  std::vector<std::function<void()>> here;
  for (auto& callback : std::exchange(replay.due, {})) {
    all_at_once ? here.push_back(std::move(callback)) : replay.callback_thread->post(std::move(callback));
  }
  std::ranges::move(replay.due_at_once, std::back_inserter(here));
  replay.due_at_once.clear();
  lock.unlock();
  for (const auto& callback : here) {
    callback();
  }
}

void release_held_event(Replay& replay, std::shared_ptr<Object> event) {
  std::unique_lock lock(replay.mutex);
  const Word handle = event->handle;
  if (fallback::History* history = replay.open_history()) {
    history->note_callback_ended(handle);
  }
  event.reset();
  if (const fallback::Simulation* simulation = replay.simulation) {
    lock.unlock();
    simulation->end_callback(handle);
    return;
  }
  run_due_callbacks(replay, lock, false);
}

LiveCall::LiveCall(CallId id, const Arguments& arguments, bool of_extension)
    : replay(Replay::get()), call(id, arguments), is_extension(of_extension) {
  capture_inputs(call);
  lock = std::unique_lock(replay.mutex);
}

ThreadPosition LiveCall::thread() const {
  ThreadPosition position = live_thread.cassette == cassettes_begun ? live_thread.position : ThreadPosition();
  position.has_run_any = position.has_run_any && live_thread.generation == replay.playback.generation();
  return position;
}

void LiveCall::set_thread(const Outcome& last_command) const {
  live_thread = {{last_command.key, last_command.serial, last_command.thread, true},
                 replay.playback.generation(),
                 cassettes_begun};
}

bool LiveCall::wait_until(const std::function<bool()>& is_ready, std::chrono::duration<double> limit) {
  // What this call has made due must not be run by another while it waits.
  auto own_due = std::exchange(replay.due, {});
  auto own_due_at_once = std::exchange(replay.due_at_once, {});
  ++replay.waiting_threads;
  bool is_stuck = false;
  while (!is_stuck && replay.simulation == nullptr && !is_ready()) {
    const std::uint64_t seen = replay.progress;
    is_stuck = !replay.progressed.wait_for(lock, limit, [&] { return replay.progress != seen; });
  }
  --replay.waiting_threads;
  replay.due = std::move(own_due);
  replay.due_at_once = std::move(own_due_at_once);
  if (replay.simulation != nullptr) {
    throw Miss();
  }
  return !is_stuck;
}

std::chrono::duration<double> LiveCall::wait_limit() const {
  const std::chrono::duration<double, std::nano> longest(replay.playback.current().longest_wait_nanoseconds());
  return replay.wait_limit + 2 * longest;
}

void LiveCall::write_output(std::size_t index, std::string_view bytes) {
  if (index == no_parameter || call.arguments[index] == 0) {
    return;
  }
  const Parameter& parameter = call.spec().slots[index];
  const Word elements = parameter.counted_by == no_parameter ? 1 : call.arguments[parameter.counted_by];
  bytes = bytes.substr(0, std::min<Word>(elements, bytes.size()) * parameter.element_size);
  std::copy_n(bytes.data(), bytes.size(), from_word<char*>(call.arguments[index]));
}

void LiveCall::write_count(Word count) { write_output(call.spec().index_of(Role::count_out), bytes_of(count)); }

}  // namespace clmimic
