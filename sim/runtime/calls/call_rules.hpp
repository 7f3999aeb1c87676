// Applies a profile's call rules. Any thread may call any of this.
#pragma once

#include <atomic>
#include <deque>

#include "sim/runtime/core/result.hpp"
#include "sim/vendor/conduct.hpp"

namespace clmimic::sim {

class CallRules {
 public:
  // The rules must outlive it.
  explicit CallRules(const std::vector<CallRule>& rules);

  // Whether `apply` may ever have anything to do for this call.
  [[nodiscard]] bool concern(CallId call) const;

  // Counts the call, and reacts to it if a rule says so.
  Status apply(const CallSpec& spec, const Arguments& arguments);

  // Whether the first such call is sure never to return.
  [[nodiscard]] bool end_first(CallId call) const;

 private:
  struct Counted {
    const CallRule& rule;
    std::atomic<std::uint64_t> times = 0;
    // The reaction is due at one of the rule's later calls.
    std::atomic<bool> is_pending = false;
  };

  std::deque<Counted> rules_;
};

}  // namespace clmimic::sim
