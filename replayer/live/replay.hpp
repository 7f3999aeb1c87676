// The state of a live process's replay, and of one call in it.
//
// One mutex guards everything. A call holds it throughout, except while it waits or runs the program's own code.
#pragma once

#include <thread>

#include "replayer/fallback/history.hpp"
#include "replayer/live/callback_thread.hpp"
#include "replayer/live/playback.hpp"
#include "replayer/model/svm_addresses.hpp"

namespace clmimic {

namespace fallback {
class Simulation;
}

// The live program's handles. A released one stays readable, so that the loader can still dispatch a call on it.
class Handles {
 public:
  explicit Handles(const cl_icd_dispatch& table) : table_(table) {}
  [[nodiscard]] const cl_icd_dispatch& table() const { return table_; }
  // New ones come from `history`, if there is one.
  Word take(fallback::History* history);
  void give_back(Word handle) { released_.push_back(handle); }

 private:
  const cl_icd_dispatch& table_;
  std::deque<Word> released_;
};

struct Replay {
  // Made at the first call and never destroyed, because programs call OpenCL from their own destructors.
  static Replay& get();
  // For a test's cassette, which takes the place of the one before. Throws a Failure if the trace is unusable.
  static void restart(const std::string& path, const cl_icd_dispatch& table);
  Replay(const std::string& path, const cl_icd_dispatch& table, Scoreboard& board, bool simulates_misses);

  // Gives a live object its handle.
  Word add_object(std::shared_ptr<Object> object);

  // Null if the call is the replay's, or has to wait for the switch. It takes no lock.
  [[nodiscard]] fallback::Simulation* simulation_for_caller() const;
  // Null unless a switch may still come.
  [[nodiscard]] fallback::History* open_history() const { return simulation == nullptr ? history.get() : nullptr; }

  const Trace trace;
  Knowledge knowledge;
  Scoreboard& scoreboard;
  Playback playback;
  Model model;
  // Null unless a miss leads to the simulator.
  const std::unique_ptr<fallback::History> history;
  Handles handles;
  SvmAddresses svm_addresses;
  WatchedMemory watched_memory;
  // Platforms and devices, by the low half of their identities.
  std::unordered_map<Word, std::weak_ptr<Object>> devices;
  // The newest that has a callback, for what the driver said during a call on none.
  std::weak_ptr<Context> notified_context;
  // Told to the user if a divergence follows.
  std::string hint;
  std::chrono::duration<double> wait_limit;

  std::mutex mutex;
  std::condition_variable progressed;
  std::uint64_t progress = 0;
  std::size_t waiting_threads = 0;
  // Threads that are running commands which a user event has let go.
  std::size_t ungating_threads = 0;
  bool keeps_thread_order = true;
  std::size_t native_kernels_running = 0;

  // Set once, under the mutex. Until the switch is over, only the thread that makes it may use the simulator.
  std::atomic<fallback::Simulation*> simulation = nullptr;
  std::atomic<std::thread::id> switching_thread;
  // Set by the layer.
  void (*after_null_access)() = nullptr;

  // What the current call has made due. Destructors run on the calling thread; others do if they did when recorded.
  std::vector<std::function<void()>> due_at_once;
  std::vector<std::function<void()>> due;
  std::unique_ptr<CallbackThread> callback_thread = std::make_unique<CallbackThread>();
};

// Unlocks, and runs or hands over the callbacks that are due.
void run_due_callbacks(Replay& replay, std::unique_lock<std::mutex>& lock, bool all_at_once);
// For an event that a callback has kept alive, since destroying it needs the lock.
void release_held_event(Replay& replay, std::shared_ptr<Object> event);

// Stays valid before the rest of the replay has started, so that a failure to start can be reported.
Scoreboard& shared_scoreboard();

struct LiveCall {
  LiveCall(CallId id, const Arguments& arguments, bool of_extension);

  [[nodiscard]] ThreadPosition thread() const;
  void set_thread(const Outcome& last_command) const;

  // Waits until `is_ready`. False if no thread has made a call that counts as progress for as long as `limit`.
  // Throws a Miss if another thread switches to the simulator meanwhile.
  bool wait_until(const std::function<bool()>& is_ready, std::chrono::duration<double> limit);
  // The user's limit, and more if the recording itself had long waits.
  [[nodiscard]] std::chrono::duration<double> wait_limit() const;

  // Writes to an output parameter, no more than there is room for.
  void write_output(std::size_t index, std::string_view bytes);
  void write_count(Word count);

  Replay& replay;
  Call call;
  Code code;
  std::unique_lock<std::mutex> lock;
  // It came through a pointer from clGetExtensionFunctionAddress.
  const bool is_extension;
  // The history has it, so after a miss it is not made again. If it has enqueued a command that waits, this is its
  // number.
  bool has_taken_effect = false;
  std::uint64_t waiting_command = 0;
  // The recorded process never came back from it.
  bool is_last_recorded = false;
  bool calls_back_at_once = false;
  bool has_waited_for_work = false;
  // Polls are not progress: a program that only polls may be stuck.
  bool is_progress = true;
};

}  // namespace clmimic
