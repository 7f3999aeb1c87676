#include "sim/engine/helper_threads.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>

#include "icd/cores.hpp"
#include "sim/engine/threads.hpp"

namespace clmimic::sim {
namespace {

// Waking a thread takes longer than this, and launches tend to come in runs.
constexpr std::chrono::microseconds spin_time{50};

template <typename Condition>
void spin_until(Condition is_met) {
  const auto deadline = std::chrono::steady_clock::now() + spin_time;
  while (!is_met() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::yield();
  }
}

}  // namespace

class HelperThreads {
 public:
  // Never destroyed, since the threads outlive the program's exit handlers. A child of fork has none of them.
  static HelperThreads& get() {
    static HelperThreads* const pool = [] {
      pthread_atfork(nullptr, nullptr, [] { new (&get()) HelperThreads; });
      return new HelperThreads;
    }();
    return *pool;
  }

  bool offer(SharedTask& task) {
    if (is_taken_.load(std::memory_order_relaxed) || is_taken_.exchange(true)) {
      return false;
    }
    if (!std::exchange(has_started_, true)) {
      start_threads();
    }
    {
      const std::lock_guard guard(mutex_);
      task_ = &task;
      ++offers_;
    }
    has_offer_.notify_all();
    return true;
  }

  void withdraw() {
    std::unique_lock guard(mutex_);
    task_ = nullptr;
    if (busy_ != 0) {
      guard.unlock();
      spin_until([&] { return busy_ == 0; });
      guard.lock();
      is_idle_.wait(guard, [&] { return busy_ == 0; });
    }
    is_taken_ = false;
  }

 private:
  void start_threads() {
    for (unsigned index = 1, count = usable_cores(); index < count; ++index) {
      // A launch that gets fewer helpers is only slower.
      std::ignore = start_thread([this] {
        for (std::uint64_t seen = 0;;) {
          help_once(seen);
        }
      });
    }
  }

  void help_once(std::uint64_t& seen) {
    spin_until([&] { return offers_ != seen; });
    std::unique_lock guard(mutex_);
    has_offer_.wait(guard, [&] { return offers_ != seen; });
    seen = offers_;
    SharedTask* task = task_;
    if (task == nullptr) {
      return;
    }
    ++busy_;
    guard.unlock();
    try {
      task->task_();
      guard.lock();
    } catch (...) {
      guard.lock();
      task->failure_ = std::current_exception();
    }
    if (--busy_ == 0) {
      is_idle_.notify_one();
    }
  }

  std::atomic<bool> is_taken_ = false;
  bool has_started_ = false;
  std::mutex mutex_;
  std::condition_variable has_offer_;
  std::condition_variable is_idle_;
  SharedTask* task_ = nullptr;
  std::atomic<std::uint64_t> offers_ = 0;
  std::atomic<int> busy_ = 0;
};

void SharedTask::invite_helpers() { is_offered_ = is_offered_ || HelperThreads::get().offer(*this); }

void SharedTask::withdraw() {
  if (std::exchange(is_offered_, false)) {
    HelperThreads::get().withdraw();
  }
}

void SharedTask::finish() {
  withdraw();
  if (failure_) {
    std::rethrow_exception(failure_);
  }
}

}  // namespace clmimic::sim
