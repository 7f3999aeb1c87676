// A copy of this process that does one piece of work. It does not outlive this one.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>

#include "traces/format.hpp"

namespace clmimic::rerun {

class Child {
 public:
  // The process must have no other threads. The child ends when `work` does, if that does not end it.
  explicit Child(const std::function<void()>& work);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // Nothing if it is still running after that long.
  std::optional<Ending> wait(std::chrono::milliseconds patience);

 private:
  pid_t id_;
};

}  // namespace clmimic::rerun
