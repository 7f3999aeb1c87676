// What the parts of fault injection share.
#pragma once

#include <functional>
#include <mutex>

#include "icd/outcome.hpp"

namespace clmimic {

// Gives the driver a call, with these arguments.
using Proceed = std::function<CallOutcome(const Arguments&)>;

// It is never held across a call to the driver or the program, and a fork waits for it.
class FaultLock : std::lock_guard<std::mutex> {
 public:
  FaultLock() : lock_guard(the_mutex) {}

  static inline constinit std::mutex the_mutex;
};

}  // namespace clmimic
