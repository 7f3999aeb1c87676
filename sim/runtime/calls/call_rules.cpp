#include "sim/runtime/calls/call_rules.hpp"

#include <unistd.h>

#include <algorithm>

#include "sim/runtime/calls/facts.hpp"
#include "sim/runtime/core/reactions.hpp"
#include "sim/vendor/reasons.hpp"

namespace clmimic::sim {
namespace {

bool is_among(CallId call, const std::vector<CallId>& calls) { return std::ranges::find(calls, call) != calls.end(); }

Status carry_out(const CallRule& rule) {
  if (!rule.message.empty()) {
    const std::string line = rule.message + "\n";
    std::ignore = write(STDERR_FILENO, line.data(), line.size());
  }
  return react_for(rule.reaction, rule_reason(rule));
}

}  // namespace

CallRules::CallRules(const std::vector<CallRule>& rules) {
  for (const CallRule& rule : rules) {
    rules_.emplace_back(rule);
  }
}

bool CallRules::concern(CallId call) const {
  return std::ranges::any_of(rules_, [&](const Counted& counted) {
    return is_among(call, counted.rule.calls) || is_among(call, counted.rule.later_calls);
  });
}

Status CallRules::apply(const CallSpec& spec, const Arguments& arguments) {
  // Every rule counts the call, whichever of them wins.
  const CallRule* winner = nullptr;
  for (Counted& counted : rules_) {
    const CallRule& rule = counted.rule;
    if (winner == nullptr && counted.is_pending && is_among(spec.id, rule.later_calls) &&
        (rule.lasts || counted.is_pending.exchange(false))) {
      winner = &rule;
      continue;
    }
    if (!is_among(spec.id, rule.calls) || !holds(rule.condition, spec, arguments)) {
      continue;
    }
    if (const std::uint64_t time = ++counted.times; time < rule.first_time || time > rule.last_time) {
      continue;
    }
    if (!rule.later_calls.empty()) {
      counted.is_pending = true;
    } else if (winner == nullptr) {
      winner = &rule;
    }
  }
  return winner == nullptr ? Status() : carry_out(*winner);
}

bool CallRules::end_first(CallId call) const {
  for (const Counted& counted : rules_) {
    const CallRule& rule = counted.rule;
    if (is_among(call, rule.calls) && rule.first_time == 1 && rule.later_calls.empty()) {
      return rule.reaction.is_fatal() && rule.condition.comparisons.empty();
    }
  }
  return false;
}

}  // namespace clmimic::sim
