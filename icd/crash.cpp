#include "icd/crash.hpp"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <tuple>

namespace clmimic {

void die_by_signal(int signal) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, signal);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  // A signal that only stops a process can't have ended one.
  if (signal < SIGSTOP || signal > SIGTTOU) {
    std::ignore = std::raise(signal);
    std::ignore = std::signal(signal, SIG_DFL);
    std::ignore = std::raise(signal);
  }
  _exit(128 + signal);
}

}  // namespace clmimic
