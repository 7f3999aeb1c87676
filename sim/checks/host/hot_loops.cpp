#include "sim/checks/host/hot_loops.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "icd/checks.hpp"
#include "icd/findings/stack_table.hpp"

namespace clmimic::sim {
namespace {

constexpr std::uint64_t calls_until_hot = 2048;
constexpr std::uint64_t burst = 128;
// A prime, so that the bursts fall in with no pattern of the program's.
constexpr std::uint64_t between_bursts = 16381;

// Threads may lose one another's changes, which only moves the bursts.
class Count {
 public:
  [[nodiscard]] std::uint64_t get() const { return value_.load(std::memory_order_relaxed); }
  void set(std::uint64_t value) { value_.store(value, std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> value_ = 0;
};

// By stack. They count from `cold`, so raising that resets them all.
std::array<Count, greatest_stack_value + 1> heats;
Count cold;
// Hot calls since the start of the last burst.
Count since_burst;

bool is_watched(CallStack stack) {
  Count& heat = heats[static_cast<std::size_t>(stack)];
  if (const std::uint64_t start = cold.get(); heat.get() < start + calls_until_hot) {
    if (!chosen_checks().is_thorough()) {
      heat.set(std::max(heat.get(), start) + 1);
    }
    // It may be at odds with the loop that follows it.
    since_burst.set(0);
    return true;
  }
  const std::uint64_t passed = since_burst.get();
  since_burst.set(passed + 1 < between_bursts ? passed + 1 : 0);
  return passed < burst;
}

}  // namespace

CallSite count_current_call() {
  const CallStack stack = current_call_stack();
  return {stack, stack == CallStack::unknown || is_recorded_call(stack) || is_watched(stack)};
}

void forget_hot_loops() { cold.set(cold.get() + calls_until_hot); }

}  // namespace clmimic::sim
