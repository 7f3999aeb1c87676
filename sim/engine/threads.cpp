#include "sim/engine/threads.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <system_error>
#include <thread>

namespace clmimic::sim {
namespace {

// Zero is a free place. With no lock, a fork can't catch it held.
std::array<std::atomic<pid_t>, 1024> own_threads;

void run_as_own(const std::function<void()>& body) {
  auto* place = std::ranges::find_if(own_threads, [thread = gettid()](std::atomic<pid_t>& entry) {
    pid_t free = 0;
    return entry.compare_exchange_strong(free, thread);
  });
  body();
  if (place != own_threads.end()) {
    *place = 0;
  }
}

}  // namespace

bool is_own_thread(pid_t thread) {
  return std::ranges::any_of(own_threads, [&](const std::atomic<pid_t>& entry) { return entry == thread; });
}

bool start_thread(std::function<void()> body) {
  sigset_t blocked;
  sigset_t original;
  sigfillset(&blocked);
  // The thread may run the program's callbacks, whose own faults must still reach the program's handlers.
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) {
    sigdelset(&blocked, fault);
  }
  pthread_sigmask(SIG_BLOCK, &blocked, &original);
  bool has_started = true;
  try {
    std::thread(run_as_own, std::move(body)).detach();
  } catch (const std::system_error&) {
    has_started = false;
  }
  pthread_sigmask(SIG_SETMASK, &original, nullptr);
  return has_started;
}

}  // namespace clmimic::sim
