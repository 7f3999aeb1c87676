#include "icd/faults/fault_rule.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "icd/constants.hpp"
#include "icd/faults/call_facts.hpp"
#include "icd/numbers.hpp"
#include "icd/report.hpp"
#include "icd/settings.hpp"
#include "icd/spelling.hpp"

namespace clmimic {
namespace {

using Kind = FaultResult::Kind;

constexpr std::string_view budget_name = "memory";

struct NamedKind {
  std::string_view name;
  Kind kind;
};

constexpr std::array named_kinds{NamedKind{"later", Kind::later}, NamedKind{"device-lost", Kind::device_lost},
                                 NamedKind{"crash", Kind::crash}, NamedKind{"abort", Kind::abort},
                                 NamedKind{"hang", Kind::hang}};

// Removes the text from the first `mark` on, and returns what followed that.
std::optional<std::string_view> cut_at(std::string_view& text, char mark) {
  const std::size_t place = text.find(mark);
  if (place == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view rest = text.substr(place + 1);
  text = text.substr(0, place);
  return rest;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::uint64_t size_in(std::string_view text) {
  constexpr std::string_view units = "KMG";
  const std::size_t unit = text.empty() ? std::string_view::npos : units.find(text.back());
  const std::size_t shift = unit == std::string_view::npos ? 0 : 10 * (unit + 1);
  const std::optional number = number_in<std::uint64_t>(text.substr(0, text.size() - (shift == 0 ? 0 : 1)));
  if (!number || *number > UINT64_MAX >> shift) {
    throw Failure(fmt::format("'{}' is no size; write one as 4096, 64K, 16M or 2G", printable(text)));
  }
  return *number << shift;
}

std::uint64_t time_in(std::string_view text) {
  const std::uint64_t time = number_in<std::uint64_t>(text).value_or(0);
  if (time == 0) {
    throw Failure(
        fmt::format("'@{}' must count calls from 1, as in @3, or @3+ for the third and all after it", printable(text)));
  }
  return time;
}

FaultRule::Span span_in(std::string_view text, std::uint64_t (*read)(std::string_view)) {
  const bool is_open = text.ends_with('+');
  const std::uint64_t first = read(text.substr(0, text.size() - (is_open ? 1 : 0)));
  return {first, is_open ? UINT64_MAX : first};
}

// `other_names` may have been meant instead.
cl_int error_in(std::string_view text, std::vector<std::string_view> other_names = {}) {
  if (const cl_int number = number_in<cl_int>(text).value_or(0); number < 0) {
    return number;
  }
  for (const Constant& constant : all_constants()) {
    if (constant.value < 0 && constant.name == text) {
      return static_cast<cl_int>(constant.value);
    }
    if (constant.value < 0) {
      other_names.push_back(constant.name);
    }
  }
  throw Failure(fmt::format("'{}' is neither an error's name nor a negative number{}", printable(text),
                            nearest_name_hint(text, other_names)));
}

void read_limit(std::string_view text, FaultRule& rule) {
  const auto set_once = [](auto& limit, const auto& value, std::string_view noun) {
    if (std::exchange(limit, value) != std::remove_cvref_t<decltype(limit)>()) {
      throw Failure(fmt::format("it has more than one {}", noun));
    }
  };
  if (text.starts_with('%')) {
    const std::optional site = number_in<std::uint32_t>(text.substr(1), 16);
    if (!site) {
      throw Failure(fmt::format("'{}' is no call site, as 'clmimic sweep' prints them", printable(text)));
    }
    set_once(rule.site, site, "call site");
  } else if (text.empty()) {
    throw Failure("a kernel's name or a size must follow the colon");
  } else if (text.front() >= '0' && text.front() <= '9') {
    set_once(rule.size, span_in(text, size_in), "size");
  } else {
    set_once(rule.kernel, std::string(text), "kernel");
  }
}

// A pattern stands for those of its calls that the rest of the rule makes sense for.
template <typename Suits>
void keep_calls(FaultRule& rule, const Suits& suits, std::string_view complaint) {
  for (const CallSpec& call : all_calls()) {
    if (!suits(call)) {
      rule.calls.reset(static_cast<std::size_t>(call.id));
    }
  }
  if (rule.calls.none()) {
    throw Failure(std::string(complaint));
  }
}

FaultRule read_rule(std::string_view text) {
  FaultRule rule{.text = std::string(text)};
  const std::optional result = cut_at(text, '=');
  if (!result) {
    throw Failure("the form is CALL[@N[+]]=RESULT, as in clCreateBuffer@3=CL_OUT_OF_RESOURCES");
  }
  text = trimmed(text);
  if (text == budget_name) {
    rule.memory_budget = size_in(trimmed(*result));
    return rule;
  }
  if (const std::optional times = cut_at(text, '@')) {
    rule.times = span_in(*times, time_in);
  }
  std::optional limits = cut_at(text, ':');
  rule.calls = calls_matching(text);
  while (limits) {
    std::string_view limit = *limits;
    limits = cut_at(limit, ':');
    read_limit(limit, rule);
  }
  rule.result = parse_fault_result(trimmed(*result));

  if (!rule.kernel.empty()) {
    keep_calls(rule, names_kernel, fmt::format("{} is about no kernel", text));
  }
  if (rule.size) {
    keep_calls(rule, has_size, fmt::format("{} has no size", text));
  }
  keep_calls(
      rule, [&](const CallSpec& call) { return rule.result.can_befall(call); },
      fmt::format("{} {}", text, rule.result.kind == Kind::later ? "enqueues no command" : "has no way to fail"));
  return rule;
}

}  // namespace

bool FaultResult::can_befall(const CallSpec& call) const {
  if (kind == Kind::later) {
    return call.kind == CallKind::command;
  }
  return kind != Kind::error || call.result != ResultKind::nothing;
}

std::bitset<256> calls_matching(std::string_view pattern) {
  std::bitset<256> calls;
  std::vector<std::string_view> names{budget_name};
  for (const CallSpec& call : all_calls()) {
    if (call.id != CallId::extension_function) {
      calls[static_cast<std::size_t>(call.id)] =
          fnmatch(std::string(pattern).c_str(), std::string(call.name).c_str(), 0) == 0;
      names.push_back(call.name);
    }
  }
  if (calls.none()) {
    throw Failure(fmt::format("'{}' is no OpenCL call{}", printable(pattern), nearest_name_hint(pattern, names)));
  }
  return calls;
}

FaultResult parse_fault_result(std::string_view text) {
  std::string_view name = text;
  const std::optional error = cut_at(name, ':');
  const auto* named = std::ranges::find(named_kinds, name, &NamedKind::name);
  if (named == named_kinds.end()) {
    const auto names = named_kinds | std::views::transform(&NamedKind::name);
    return {Kind::error, error_in(text, {names.begin(), names.end()})};
  }
  if (error && named->kind != Kind::later && named->kind != Kind::device_lost) {
    throw Failure(fmt::format("'{}' takes no error", name));
  }
  return {named->kind, error ? error_in(*error) : CL_SUCCESS};
}

FaultRule parse_fault_rule(std::string_view text) {
  try {
    return read_rule(trimmed(text));
  } catch (const Failure& failure) {
    throw Failure(fmt::format("the fault rule '{}' is wrong: {}", printable(text), failure.what()));
  }
}

std::vector<FaultRule> parse_fault_rules(std::string_view list) {
  std::vector<FaultRule> rules;
  for (const auto part : std::views::split(list, list_separator)) {
    rules.push_back(parse_fault_rule({part.begin(), part.end()}));
  }
  return rules;
}

std::string unfired_text(std::string_view rule, std::uint64_t matches) {
  std::string reason =
      matches == 0 ? "the program made no such call" : "the program made " + counted(matches, "such call");
  if (rule.starts_with(budget_name)) {
    reason = "the program kept within it";
  }
  return fmt::format("the fault rule '{}' never fired: {}", printable(rule), reason);
}

}  // namespace clmimic
