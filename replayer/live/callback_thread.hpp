// Runs the program's callbacks as a driver's own thread would: in order, with none of the replayer's locks held.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace clmimic {

class CallbackThread {
 public:
  void post(std::function<void()> callback);

  // Lets the callbacks so far finish, as most drivers do before a wait returns. The program may be holding something
  // that a callback needs, so this gives up after a while.
  void let_finish();

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> waiting_;
  std::uint64_t posted_ = 0;
  std::uint64_t finished_ = 0;
  // The callback that was last given up on.
  std::uint64_t stuck_ = UINT64_MAX;
  std::chrono::milliseconds patience_{1000};
};

}  // namespace clmimic
