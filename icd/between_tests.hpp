// A test process uses one driver for many tests, and starts it afresh for some (see test_control.hpp). State that would
// carry over from one to the next has one of these beside it, as in
//
//   const AtEndOfTest renew_budget([] { budget = full; });
//
// They run in no particular order, with no lock held and no call under way.
#pragma once

#include <atomic>
#include <cstdint>

namespace clmimic {

enum class TestBoundary : std::uint8_t { test, driver };

// It must live for ever.
template <TestBoundary>
class AtBoundary {
 public:
  explicit AtBoundary(void (*action)()) : action_(action), older_(newest.exchange(this)) {}

  static void run_all() {
    for (const AtBoundary* each = newest; each != nullptr; each = each->older_) {
      each->action_();
    }
  }

 private:
  static inline constinit std::atomic<const AtBoundary*> newest = nullptr;

  void (*action_)();
  const AtBoundary* older_;
};

// The program's objects may live on.
using AtEndOfTest = AtBoundary<TestBoundary::test>;
// It follows the end of a test. None of the program's objects will be seen again.
using AtEndOfDriver = AtBoundary<TestBoundary::driver>;

}  // namespace clmimic
