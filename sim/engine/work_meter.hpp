// Holds a launch to its work limit. Effort is counted and not timed, so the same launch always meets the limit or
// never.
//
// LaunchResult::work is what a device would do. Effort is what the simulator does, so that a limit stands for much the
// same time whether lanes run by the hundred or alone, and whether they add numbers or print them.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace clmimic::sim {

// In simple operations on one lane.
namespace effort {

// Starting a step costs as much as running it on so many lanes.
constexpr std::uint64_t lanes_per_step = 48;

// For each lane.
constexpr std::uint32_t of_access = 4;
constexpr std::uint32_t of_math = 16;
constexpr std::uint32_t of_check = 32;
constexpr std::uint32_t of_service = 64;
constexpr std::uint64_t of_fault = 1000;
constexpr std::uint64_t of_printing = 8000;
constexpr std::uint64_t of_printed_byte = 16;

constexpr std::uint64_t of_group = 100;
// For each fragment in each round of a batch.
constexpr std::uint64_t of_turn = 200;

}  // namespace effort

// Unwinds one thread's part of a launch.
struct WorkLimitReached {};

// Threads count on their own, and add to this now and then.
class WorkMeter {
 public:
  // Zero is no limit.
  explicit WorkMeter(std::uint64_t limit) : limit_(limit) {}

  static constexpr std::int64_t allowance = 1U << 21U;

  [[nodiscard]] bool is_past_limit() const { return spent_ > limit_; }

  // Takes what is `left` of an allowance, and renews it. Returns what was spent.
  std::uint64_t settle(std::int64_t& left) {
    const auto spent = static_cast<std::uint64_t>(allowance - std::exchange(left, allowance));
    if (limit_ != 0) {
      spent_ += spent;
    }
    return spent;
  }

 private:
  std::uint64_t limit_;
  std::atomic<std::uint64_t> spent_ = 0;
};

}  // namespace clmimic::sim
