#include "sim/runtime/core/callback_thread.hpp"

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <deque>

#include "icd/leak_checker.hpp"
#include "sim/engine/threads.hpp"
#include "sim/runtime/core/device.hpp"
#include "sim/runtime/core/host_watch.hpp"

namespace clmimic::sim {
namespace {

using namespace std::chrono_literals;

constexpr auto idle_life = 1s;

// Under the StateLock.
struct Delivery {
  std::deque<std::function<void()>> posted;
  std::condition_variable has_due;
  std::condition_variable has_delivered;
  // These count from the first callback. Those that are posted but not due lag.
  std::uint64_t last_posted = 0;
  std::uint64_t last_due = 0;
  std::uint64_t last_delivered = 0;
  // Whether someone has given up on the callback that is running.
  bool is_overdue = false;
  // How many threads are in settle_callbacks.
  unsigned settling = 0;
  bool has_thread = false;
  HostWatch watch{[](StateLock& lock) { start_lagging_callbacks(lock); }};
};

Delivery* delivery = new Delivery;
std::atomic<bool> has_undelivered = false;
thread_local bool is_delivering = false;

void deliver_until_idle() {
  is_delivering = true;
  Delivery& own = *delivery;
  StateLock lock;
  while (own.has_due.wait_for(lock, idle_life, [&] { return own.last_delivered < own.last_due; })) {
    {
      const std::function<void()> call = std::move(own.posted.front());
      own.posted.pop_front();
      lock.unlock();
      call();
    }
    lock.lock();
    ++own.last_delivered;
    own.is_overdue = false;
    has_undelivered = delivery->last_delivered != delivery->last_due;
    own.has_delivered.notify_all();
  }
  own.has_thread = false;
}

// If no thread can be started now, the callbacks wait for the next attempt.
void wake_thread() {
  // A callback must not still be running when the program's static objects are destroyed.
  [[maybe_unused]] static const int registered = std::atexit(settle_callbacks);
  delivery->has_thread = delivery->has_thread || start_thread(deliver_until_idle);
  delivery->has_due.notify_one();
}

}  // namespace

void post_callback(const StateLock& lock, std::function<void()> call) {
  delivery->posted.push_back(std::move(call));
  ++delivery->last_posted;
  if (behaviours().callbacks_lag && !is_delivering) {
    delivery->watch.start(lock);
  } else {
    start_lagging_callbacks(lock);
  }
}

void start_lagging_callbacks(const StateLock& lock) {
  if (delivery->last_due != delivery->last_posted) {
    delivery->watch.stop(lock);
    delivery->last_due = delivery->last_posted;
    has_undelivered = true;
    wake_thread();
  }
}

void settle_callbacks() {
  if (!has_undelivered || is_delivering) {
    return;
  }
  const std::chrono::milliseconds patience(behaviours().callback_patience);
  StateLock lock;
  wake_thread();
  // Not those that they post in turn, which might never end.
  const std::uint64_t last = delivery->last_due;
  ++delivery->settling;
  while (delivery->last_delivered < last && !delivery->is_overdue) {
    const std::uint64_t seen = delivery->last_delivered;
    if (!delivery->has_delivered.wait_for(lock, patience, [&] { return delivery->last_delivered != seen; })) {
      delivery->is_overdue = true;
    }
  }
  --delivery->settling;
}

bool is_callback_thread() { return is_delivering; }

bool is_callback_in_the_way(const StateLock& /*lock*/) { return !delivery->posted.empty() || delivery->settling != 0; }

bool has_callbacks_elsewhere(const StateLock& /*lock*/) {
  return !is_delivering && delivery->last_delivered != delivery->last_posted;
}

// The parent delivers those that were due. Its state is abandoned, as threads that are gone may be waiting on it.
void restart_callbacks_after_fork() {
  abandon(delivery);
  delivery = new Delivery;
  has_undelivered = false;
}

}  // namespace clmimic::sim
