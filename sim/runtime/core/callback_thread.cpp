#include "sim/runtime/core/callback_thread.hpp"

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <limits>

#include "icd/between_tests.hpp"
#include "icd/leak_checker.hpp"
#include "sim/engine/threads.hpp"
#include "sim/runtime/core/device.hpp"
#include "sim/runtime/core/host_watch.hpp"
#include "sim/runtime/core/seed.hpp"

namespace clmimic::sim {
namespace {

using namespace std::chrono_literals;

constexpr auto idle_life = 1s;
// What a program loses when it waits for a late callback with no call.
constexpr auto patience_of_late = 30ms;

struct LateCallback {
  std::function<void()> call;
  Lateness enqueues_left;
};

void make_posted_due(const StateLock& lock);

// Under the StateLock.
struct Delivery {
  std::vector<LateCallback> late;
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
  // Zero until it has begun to run.
  pid_t thread = 0;
  HostWatch watch{[](StateLock& lock) { make_posted_due(lock); }};
  HostWatch watch_of_late{[](StateLock& lock) { start_late_callbacks(lock); }, patience_of_late};
};

Delivery* delivery = new Delivery;
std::atomic<bool> has_undelivered = false;
// A program that holds a lock which its callbacks take would otherwise lose that time at every call.
std::atomic<bool> has_waited_in_vain = false;
const AtEndOfTest wait_again([] { has_waited_in_vain = false; });
thread_local bool is_delivering = false;

void deliver_until_idle() {
  is_delivering = true;
  Delivery& own = *delivery;
  StateLock lock;
  own.thread = gettid();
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
  own.thread = 0;
}

// If no thread can be started now, the callbacks wait for the next attempt.
void wake_thread() {
  // A callback must not still be running when the program's static objects are destroyed.
  [[maybe_unused]] static const int registered = std::atexit(settle_callbacks);
  delivery->has_thread = delivery->has_thread || start_thread(deliver_until_idle);
  delivery->has_due.notify_one();
}

void add_to_posted(std::function<void()> call) {
  delivery->posted.push_back(std::move(call));
  ++delivery->last_posted;
}

void make_posted_due(const StateLock& lock) {
  if (delivery->last_due != delivery->last_posted) {
    delivery->watch.stop(lock);
    delivery->last_due = delivery->last_posted;
    has_undelivered = true;
    wake_thread();
  }
}

void age_late_callbacks(const StateLock& lock, Lateness enqueues) {
  for (LateCallback& callback : delivery->late) {
    callback.enqueues_left -= std::min(callback.enqueues_left, enqueues);
    if (callback.enqueues_left == 0) {
      add_to_posted(std::move(callback.call));
    }
  }
  std::erase_if(delivery->late, [](const LateCallback& callback) { return callback.enqueues_left == 0; });
  if (delivery->late.empty()) {
    delivery->watch_of_late.stop(lock);
  }
  make_posted_due(lock);
}

// Whether the next callback ends in time. Under a seed, that is the time for which its thread sleeps or computes, as
// one that waits for the caller may do either. Waiting for a core does not count, so that the load changes nothing.
bool sees_callback_end(StateLock& lock, std::chrono::milliseconds patience) {
  constexpr auto between_callback_looks = 5ms;
  const auto has_ended = [seen = delivery->last_delivered] { return delivery->last_delivered != seen; };
  if (!is_seeded() || !delivery->has_thread) {
    return delivery->has_delivered.wait_for(lock, patience, has_ended);
  }
  auto asleep = 0ms;
  std::optional<unsigned long> computed_at_first;
  while (!delivery->has_delivered.wait_for(lock, between_callback_looks, has_ended)) {
    if (const pid_t thread = delivery->thread; thread != 0) {
      lock.unlock();
      const ThreadActivity activity = activity_of(thread);
      lock.lock();
      asleep += activity.is_busy ? 0ms : between_callback_looks;
      computed_at_first = std::min(computed_at_first.value_or(activity.time_computing), activity.time_computing);
      if (asleep + (activity.time_computing - *computed_at_first) * 10ms >= patience) {
        return has_ended();
      }
    }
  }
  return true;
}

// False if it gave up.
bool settle_within(std::chrono::milliseconds patience) {
  const SimulatorAtWork at_work;
  StateLock lock;
  wake_thread();
  // Not those that they post in turn, which might never end.
  const std::uint64_t last = delivery->last_due;
  ++delivery->settling;
  while (delivery->last_delivered < last && !delivery->is_overdue) {
    if (!sees_callback_end(lock, patience)) {
      delivery->is_overdue = true;
    }
  }
  --delivery->settling;
  return !delivery->is_overdue;
}

}  // namespace

// Late ones cost a program time, so they become rarer as it goes on.
Lateness choose_lateness() {
  constexpr std::uint64_t often_late = 16;
  constexpr Lateness latest = 16;
  if (!is_seeded() || is_delivering) {
    return 0;
  }
  const std::uint64_t turn = next_turn(Topic::callbacks);
  Dice dice = fixed_dice(Topic::callbacks).for_key(turn);
  return dice.below(std::max(turn, often_late)) < often_late / 2 ? 1 + dice.below(latest) : 0;
}

void post_callback(const StateLock& lock, std::function<void()> call, Lateness lateness) {
  if (lateness != 0 && !is_process_exiting()) {
    [[maybe_unused]] static const int registered = std::atexit(deliver_late_callbacks);
    delivery->late.push_back({std::move(call), lateness});
    delivery->watch_of_late.start(lock);
    return;
  }
  add_to_posted(std::move(call));
  if (behaviours().callbacks_lag && !is_delivering && !is_seeded()) {
    delivery->watch.start(lock);
  } else {
    make_posted_due(lock);
  }
}

void start_lagging_callbacks(const StateLock& lock) {
  delivery->late.empty() ? make_posted_due(lock) : age_late_callbacks(lock, 1);
}

void start_late_callbacks(const StateLock& lock) {
  if (!delivery->late.empty()) {
    age_late_callbacks(lock, std::numeric_limits<Lateness>::max());
  }
}

void deliver_late_callbacks() {
  if (is_seeded()) {
    start_late_callbacks(StateLock());
    settle_callbacks();
  }
}

void settle_callbacks() {
  if (has_undelivered && !is_delivering) {
    settle_within(std::chrono::milliseconds(behaviours().callback_patience));
  }
}

void settle_prompt_callbacks() {
  constexpr auto patience = 250ms;
  if (is_seeded() && has_undelivered && !is_delivering && !has_waited_in_vain && !settle_within(patience)) {
    has_waited_in_vain = true;
  }
}

bool is_callback_thread() { return is_delivering; }

bool is_callback_in_the_way(const StateLock& /*lock*/) { return !delivery->posted.empty() || delivery->settling != 0; }

bool has_callbacks_elsewhere(const StateLock& /*lock*/) {
  return !is_delivering && (delivery->last_delivered != delivery->last_posted || !delivery->late.empty());
}

// The parent delivers those that were due. Its state is abandoned, as threads that are gone may be waiting on it.
void restart_callbacks_after_fork() {
  abandon(delivery);
  delivery = new Delivery;
  has_undelivered = false;
}

}  // namespace clmimic::sim
