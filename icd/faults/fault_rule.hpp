// A rule as --fail takes it: CALL[:KERNEL][:SIZE[+]][:%SITE][@N[+]]=RESULT, or memory=SIZE. docs/faults.md explains it.
#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <vector>

#include "icd/call_table.hpp"

namespace clmimic {

struct FaultResult {
  enum class Kind : std::uint8_t {
    error,
    // The command is enqueued, and ends with the error.
    later,
    device_lost,
    crash,
    abort,
    hang,
  };

  Kind kind = Kind::error;
  // CL_SUCCESS leaves the choice to the driver.
  cl_int error = CL_SUCCESS;

  [[nodiscard]] bool can_befall(const CallSpec& call) const;
};

struct FaultRule {
  // From `first` to `last`.
  struct Span {
    std::uint64_t first = 0;
    std::uint64_t last = UINT64_MAX;

    [[nodiscard]] bool has(std::uint64_t number) const { return number >= first && number <= last; }
    bool operator==(const Span&) const = default;
  };

  std::string text;
  // If there is one, the rule is about no call.
  std::optional<std::uint64_t> memory_budget = {};

  // By CallId.
  std::bitset<256> calls = {};
  // A pattern. Empty for any kernel.
  std::string kernel = {};
  std::optional<Span> size = {};
  // See call_sites.hpp.
  std::optional<std::uint32_t> site = {};
  // Among the calls that meet the rest, counted from 1.
  Span times = {};
  FaultResult result = {};
};

// Each throws a Failure that names the rule, and the nearest valid word to one that is misspelt.
FaultRule parse_fault_rule(std::string_view text);
// With commas between.
std::vector<FaultRule> parse_fault_rules(std::string_view list);
FaultResult parse_fault_result(std::string_view text);
std::bitset<256> calls_matching(std::string_view pattern);

// For a rule that never fired. `matches` counts the calls that met all but its @N.
std::string unfired_text(std::string_view rule, std::uint64_t matches);

}  // namespace clmimic
