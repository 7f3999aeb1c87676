// The threads that share a long launch with the one that runs it: one for each other core that the process may use.
#pragma once

#include <exception>
#include <functional>

namespace clmimic::sim {

class SharedTask {
 public:
  // Each helper that joins calls `task` once.
  explicit SharedTask(std::function<void()> task) : task_(std::move(task)) {}
  SharedTask(const SharedTask&) = delete;
  SharedTask& operator=(const SharedTask&) = delete;
  ~SharedTask() { withdraw(); }

  // Does nothing while the helpers have another task, and may be called again.
  void invite_helpers();

  // Waits for those that have joined, and throws what any of them threw.
  void finish();

 private:
  friend class HelperThreads;

  void withdraw();

  std::function<void()> task_;
  std::exception_ptr failure_;
  bool is_offered_ = false;
};

}  // namespace clmimic::sim
