#include "sim/checks/host/program_threads.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <set>
#include <thread>

#include "sim/runtime/core/state_lock.hpp"

namespace clmimic::sim {
namespace {

using namespace std::chrono_literals;

constexpr auto nap = 250us;

thread_local ThreadNumber own_number = ThreadNumber::none;
// Under the StateLock.
std::uint32_t threads_numbered = 0;
std::set<ThreadNumber>& living = *new std::set<ThreadNumber>;

// A key's destructor, unlike a thread_local's, does not run for the main thread before the exit handlers.
void number_this_thread() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* /*unused*/) {
      const StateLock lock;
      living.erase(own_number);
    });
    return made;
  }();
  pthread_setspecific(key, &own_number);
  const StateLock lock;
  own_number = ThreadNumber{++threads_numbered};
  living.insert(own_number);
}

// The state follows the name, which is in brackets and may hold anything.
bool is_runnable(const std::filesystem::path& task) {
  std::string line;
  std::getline(std::ifstream(task / "stat"), line);
  const std::size_t name_end = line.rfind(')');
  return name_end != std::string::npos && line.compare(name_end, 3, ") R") == 0;
}

bool is_another_thread_runnable() {
  const std::string own = std::to_string(gettid());
  std::error_code error;
  for (std::filesystem::directory_iterator task("/proc/self/task", error), end; !error && task != end;
       task.increment(error)) {
    if (task->path().filename() != own && is_runnable(task->path())) {
      return true;
    }
  }
  return false;
}

}  // namespace

ThreadNumber this_thread_number() {
  if (own_number == ThreadNumber::none) [[unlikely]] {
    number_this_thread();
  }
  return own_number;
}

bool has_ended(ThreadNumber thread) {
  const StateLock lock;
  return !living.contains(thread);
}

std::chrono::microseconds wait_for_other_threads(std::chrono::microseconds least, std::chrono::microseconds most,
                                                 const std::atomic<bool>& is_over) {
  const int program_errno = errno;
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] {
    return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - start);
  };
  while (!is_over && elapsed() < most && (elapsed() < least || is_another_thread_runnable())) {
    std::this_thread::sleep_for(nap);
  }
  errno = program_errno;
  return elapsed();
}

}  // namespace clmimic::sim
