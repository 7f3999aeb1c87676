#include "sim/runtime/core/event_callbacks.hpp"

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <deque>

#include "sim/engine/threads.hpp"

namespace clmimic::sim {
namespace {

using namespace std::chrono_literals;

constexpr auto patience = 250ms;
constexpr auto idle_life = 1s;

// Under the StateLock.
struct Delivery {
  std::deque<EventCallback> due;
  std::condition_variable has_posted;
  std::condition_variable has_delivered;
  std::uint64_t posted = 0;
  std::uint64_t delivered = 0;
  // Whether someone has given up on the callback that is running.
  bool is_overdue = false;
  bool has_thread = false;
};

Delivery* delivery = new Delivery;
std::atomic<bool> has_undelivered = false;
thread_local bool is_delivering = false;

void deliver_until_idle() {
  is_delivering = true;
  Delivery& own = *delivery;
  StateLock lock;
  while (own.has_posted.wait_for(lock, idle_life, [&] { return !own.due.empty(); })) {
    {
      const EventCallback callback = std::move(own.due.front());
      own.due.pop_front();
      lock.unlock();
      callback.function(callback.event->handle(), callback.status, callback.user_data);
    }
    lock.lock();
    ++own.delivered;
    own.is_overdue = false;
    has_undelivered = delivery->delivered != delivery->posted;
    own.has_delivered.notify_all();
  }
  own.has_thread = false;
}

// If no thread can be started now, the callbacks wait for the next attempt.
void wake_thread() {
  // A callback must not still be running when the program's static objects are destroyed.
  [[maybe_unused]] static const int registered = std::atexit(settle_callbacks);
  delivery->has_thread = delivery->has_thread || start_thread(deliver_until_idle);
  delivery->has_posted.notify_one();
}

}  // namespace

void post_callback(const StateLock& /*lock*/, EventCallback callback) {
  delivery->due.push_back(std::move(callback));
  ++delivery->posted;
  has_undelivered = true;
  wake_thread();
}

void settle_callbacks() {
  if (!has_undelivered || is_delivering) {
    return;
  }
  StateLock lock;
  wake_thread();
  // Not those that they post in turn, which might never end.
  const std::uint64_t last = delivery->posted;
  while (delivery->delivered < last && !delivery->is_overdue) {
    const std::uint64_t seen = delivery->delivered;
    if (!delivery->has_delivered.wait_for(lock, patience, [&] { return delivery->delivered != seen; })) {
      delivery->is_overdue = true;
    }
  }
}

// The parent delivers those that were due. Its state is abandoned, as threads that are gone may be waiting on it.
void restart_callbacks_after_fork() {
  delivery = new Delivery;
  has_undelivered = false;
}

}  // namespace clmimic::sim
