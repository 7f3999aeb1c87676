#include "replayer/live/callback_thread.hpp"

#include <csignal>
#include <thread>

namespace clmimic {
namespace {

thread_local bool is_callback_thread = false;

}  // namespace

void CallbackThread::post(std::function<void()> callback) {
  const std::lock_guard guard(mutex_);
  if (posted_++ == 0) {
    std::thread([this] { work(); }).detach();
  }
  waiting_.push_back(std::move(callback));
  changed_.notify_all();
}

void CallbackThread::let_finish() {
  std::unique_lock guard(mutex_);
  const std::uint64_t target = posted_;
  while (!is_callback_thread && finished_ < target && finished_ != stuck_) {
    const std::uint64_t running = finished_;
    if (!changed_.wait_for(guard, patience_, [&] { return finished_ != running; })) {
      stuck_ = running;
      // A program that blocks its callbacks once will do so again.
      patience_ = std::chrono::milliseconds(5);
    }
  }
}

void CallbackThread::work() {
  // Signals that are sent to the process are for the program's own threads.
  sigset_t signals;
  sigfillset(&signals);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP}) {
    sigdelset(&signals, fault);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  is_callback_thread = true;

  std::unique_lock guard(mutex_);
  while (true) {
    changed_.wait(guard, [&] { return !waiting_.empty(); });
    const std::function<void()> callback = std::move(waiting_.front());
    waiting_.pop_front();
    guard.unlock();
    callback();
    guard.lock();
    ++finished_;
    changed_.notify_all();
  }
}

}  // namespace clmimic
