#include "sim/engine/threads.hpp"

#include <csignal>
#include <system_error>
#include <thread>

namespace clmimic::sim {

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
    std::thread(std::move(body)).detach();
  } catch (const std::system_error&) {
    has_started = false;
  }
  pthread_sigmask(SIG_SETMASK, &original, nullptr);
  return has_started;
}

}  // namespace clmimic::sim
