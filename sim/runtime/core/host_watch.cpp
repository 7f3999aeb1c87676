#include "sim/runtime/core/host_watch.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>
#include <utility>

#include "sim/engine/threads.hpp"
#include "sim/runtime/core/seed.hpp"

namespace clmimic::sim {
namespace {

using namespace std::chrono_literals;

constexpr auto between_looks = 1ms;
constexpr int idle_looks = 200;
// One look could catch it waiting for a lock.
constexpr int looks_asleep = 2;
// Hundredths of a second.
constexpr unsigned long long_computation = 5;
constexpr auto overdue = 100ms;
constexpr auto hundredth = 10ms;

std::atomic<int> threads_at_work = 0;
std::atomic<std::uint64_t> works_ended = 0;

// What was left undone may refer to the stack of a `main` that has returned.
std::atomic<bool> is_exiting = false;

// On a watch's own thread, the thread of the program that it last saw move on.
thread_local pid_t acting_for = 0;

// What the looks of one watch have seen.
class Observer {
 public:
  explicit Observer(std::chrono::milliseconds seeded_patience) : seeded_patience_(seeded_patience) {}

  bool sees_move_on(pid_t thread, std::uint64_t round) {
    if (threads_at_work != 0) {
      return false;
    }
    // Both only grow.
    round += works_ended;
    const ThreadActivity activity = activity_of(thread);
    if (std::exchange(round_, round) != round) {
      computed_at_first_ = activity.time_computing;
      times_asleep_ = 0;
    }
    if (is_seeded()) {
      times_asleep_ += activity.is_busy ? 0 : 1;
      const unsigned long computed = std::max(activity.time_computing, computed_at_first_) - computed_at_first_;
      return times_asleep_ * between_looks + computed * hundredth >= seeded_patience_;
    }
    times_asleep_ = activity.is_busy ? 0 : times_asleep_ + 1;
    return times_asleep_ >= looks_asleep || activity.time_computing >= computed_at_first_ + long_computation;
  }

 private:
  std::chrono::milliseconds seeded_patience_;
  std::uint64_t round_ = 0;
  unsigned long computed_at_first_ = 0;
  int times_asleep_ = 0;
};

}  // namespace

ThreadActivity activity_of(pid_t thread) {
  char line[512] = "";
  if (std::FILE* file = std::fopen(("/proc/self/task/" + std::to_string(thread) + "/stat").c_str(), "re")) {
    line[std::fread(line, 1, sizeof line - 1, file)] = '\0';
    std::fclose(file);
  }
  const char* after_name = std::strrchr(line, ')');
  char state = 0;
  unsigned long in_program = 0;
  unsigned long in_system = 0;
  if (after_name == nullptr || std::sscanf(after_name, ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %lu %lu", &state,
                                           &in_program, &in_system) != 3) {
    return {};
  }
  return {state == 'R' || state == 'D', in_program + in_system};
}

void note_process_exiting() { is_exiting = true; }

bool is_process_exiting() { return is_exiting; }

SimulatorAtWork::SimulatorAtWork(bool counts) : counts_(counts && is_seeded()) {
  if (counts_) {
    ++threads_at_work;
  }
}

SimulatorAtWork::~SimulatorAtWork() {
  if (counts_) {
    ++works_ended;
    --threads_at_work;
  }
}

void SimulatorAtWork::forget_other_threads() { threads_at_work = 0; }

void HostWatch::start(const StateLock& /*lock*/) {
  if (thread_ != 0) {
    return;
  }
  [[maybe_unused]] static const int registered = std::atexit(note_process_exiting);
  has_own_thread_ = has_own_thread_ || start_thread([this] { look_until_idle(); });
  thread_ = acting_for != 0 ? acting_for : gettid();
  ++round_;
  start_ = std::chrono::steady_clock::now();
}

bool HostWatch::is_overdue(const StateLock& /*lock*/) const {
  return thread_ != 0 && !is_seeded() && std::chrono::steady_clock::now() - start_ > overdue;
}

// It wakes by itself, so that starting a watch costs the program no switch of threads.
void HostWatch::look_until_idle() {
  Observer observer(seeded_patience_);
  std::this_thread::sleep_for(between_looks);
  StateLock lock;
  for (int idle = 0; idle < idle_looks;) {
    const pid_t thread = thread_;
    const std::uint64_t round = round_;
    lock.unlock();
    if (thread != 0 && observer.sees_move_on(thread, round)) {
      StateLock held;
      if (thread_ != 0 && round_ == round && !is_exiting) {
        acting_for = std::exchange(thread_, 0);
        carry_on_(held);
      }
    }
    std::this_thread::sleep_for(between_looks);
    lock.lock();
    idle = thread_ == 0 && round_ == round ? idle + 1 : 0;
  }
  has_own_thread_ = false;
}

}  // namespace clmimic::sim
