// The state of a live process's replay, and of one call in it.
//
// One mutex guards everything. A call holds it throughout, except while it waits or runs the program's own code.
#pragma once

#include "replayer/live/callback_thread.hpp"
#include "replayer/live/playback.hpp"
#include "replayer/live/svm_addresses.hpp"

namespace clmimic {

// The live program's handles. A released one stays readable, so that the loader can still dispatch a call on it.
class Handles {
 public:
  explicit Handles(const cl_icd_dispatch& table) : table_(table) {}
  [[nodiscard]] const cl_icd_dispatch& table() const { return table_; }
  Word take();
  void give_back(Word handle) { released_.push_back(handle); }

 private:
  const cl_icd_dispatch& table_;
  std::deque<const cl_icd_dispatch*> all_;
  std::deque<Word> released_;
};

struct Replay {
  // Made at the first call and never destroyed, because programs call OpenCL from their own destructors.
  static Replay& get();
  Replay(const cl_icd_dispatch& table, Scoreboard& board);

  // Gives a live object its handle.
  Word add_object(std::shared_ptr<Object> object);

  const Trace trace;
  Knowledge knowledge;
  Scoreboard& scoreboard;
  Playback playback;
  Model model;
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

  // What the current call has made due. Destructors run on the calling thread; others do if they did when recorded.
  std::vector<std::function<void()>> due_at_once;
  std::vector<std::function<void()>> due;
  std::unique_ptr<CallbackThread> callback_thread = std::make_unique<CallbackThread>();
};

// Unlocks, and runs or hands over the callbacks that are due.
void run_due_callbacks(Replay& replay, std::unique_lock<std::mutex>& lock, bool all_at_once);
// For an object that a callback has kept alive, since destroying it needs the lock.
void release_held_object(Replay& replay, std::shared_ptr<Object> object);

// Stays valid before the rest of the replay has started, so that a failure to start can be reported.
Scoreboard& shared_scoreboard();

struct LiveCall {
  LiveCall(CallId id, const Arguments& arguments);

  [[nodiscard]] ThreadPosition thread() const;
  void set_thread(const Outcome& last_command) const;

  // Waits until `is_ready`. False if no thread has made a call that counts as progress for as long as `limit`.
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
  bool calls_back_at_once = false;
  bool has_waited_for_work = false;
  // Polls are not progress: a program that only polls may be stuck.
  bool is_progress = true;
};

}  // namespace clmimic
