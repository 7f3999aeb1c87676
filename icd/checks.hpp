// The kinds of mistake that clmimic looks for, and the user's choice among them.
#pragma once

#include <cstdint>
#include <string_view>

namespace clmimic {

enum class Check : std::uint8_t { bounds, failed_call, newer_call, build_log, empty_source };

class CheckSet {
 public:
  // Names and sets with commas between, each of which a minus removes. A list that is empty or starts with a minus
  // starts from the default set. Throws a Failure.
  explicit CheckSet(std::string_view list);

  [[nodiscard]] bool has(Check check) const { return (bits_ >> static_cast<unsigned>(check) & 1U) != 0; }

 private:
  std::uint32_t bits_ = 0;
};

// Those that this process's environment asked for at the first call. Throws a Failure if the list is wrong.
const CheckSet& chosen_checks();

inline bool is_enabled(Check check) { return chosen_checks().has(check); }

}  // namespace clmimic
