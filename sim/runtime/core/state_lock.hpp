#pragma once

#include <mutex>

namespace clmimic::sim {

// The one lock on the runtime's changing state. It is held only for bookkeeping: never while a command's work runs or
// the program is called back, and so never while a Ref is dropped. Being one, it is easy to carry across fork.
class StateLock : public std::unique_lock<std::mutex> {
 public:
  StateLock() : std::unique_lock<std::mutex>(the_mutex) {}

  static constinit inline std::mutex the_mutex;
};

}  // namespace clmimic::sim
