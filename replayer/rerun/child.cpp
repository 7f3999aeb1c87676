#include "replayer/rerun/child.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "icd/report.hpp"

namespace clmimic::rerun {

Child::Child(const std::function<void()>& work) {
  const pid_t parent = getpid();
  std::ignore = std::fflush(nullptr);
  std::ignore = std::signal(SIGCHLD, SIG_DFL);
  id_ = fork();
  if (id_ < 0) {
    throw SystemFailure("cannot start a process", errno);
  }
  if (id_ != 0) {
    return;
  }
  try {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent) {
      work();
    }
  } catch (const std::exception& failure) {
    report(failure.what());
    _exit(exit_failure);
  }
  _exit(0);
}

Child::~Child() {
  if (id_ > 0) {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
}

std::optional<Ending> Child::wait(std::chrono::milliseconds patience) {
  sigset_t watched;
  sigset_t original;
  sigemptyset(&watched);
  sigaddset(&watched, SIGCHLD);
  sigprocmask(SIG_BLOCK, &watched, &original);
  int status = 0;
  pid_t ended = waitpid(id_, &status, WNOHANG);
  if (ended == 0) {
    const timespec limit{patience.count() / 1000, patience.count() % 1000 * 1'000'000};
    sigtimedwait(&watched, nullptr, &limit);
    ended = waitpid(id_, &status, WNOHANG);
  }
  sigprocmask(SIG_SETMASK, &original, nullptr);
  if (ended == 0) {
    return std::nullopt;
  }
  id_ = 0;
  return WIFSIGNALED(status) ? Ending{Ending::Kind::signalled, static_cast<std::uint32_t>(WTERMSIG(status))}
                             : Ending{Ending::Kind::exited, static_cast<std::uint32_t>(WEXITSTATUS(status))};
}

}  // namespace clmimic::rerun
