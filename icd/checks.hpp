// The kinds of mistake that clmimic looks for, and the user's choice among them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace clmimic {

enum class Check : std::uint8_t {
#define CHECK(identifier, ...) identifier,
#include "icd/checks.def"
#undef CHECK
};

struct CheckSpec {
  Check check;
  std::string_view name;
  bool is_default;
  std::string_view summary;
};

// In the order of the enumeration.
std::span<const CheckSpec> all_checks();
inline const CheckSpec& spec_of(Check check) { return all_checks()[static_cast<std::size_t>(check)]; }

class CheckSet {
 public:
  // Names and sets with commas between, each of which a minus removes. A list that is empty or starts with a minus
  // starts from the default set. Throws a Failure.
  explicit CheckSet(std::string_view list);

  [[nodiscard]] bool has(Check check) const { return (bits_ >> static_cast<unsigned>(check) & 1U) != 0; }
  [[nodiscard]] bool is_empty() const { return bits_ == 0; }
  // Whether the list named `all`, which also asks the checks that sample large objects to look at every byte.
  [[nodiscard]] bool is_thorough() const { return is_thorough_; }

 private:
  std::uint32_t bits_ = 0;
  bool is_thorough_ = false;
};

// Those that this process's environment asked for at the first call. Throws a Failure if the list is wrong.
const CheckSet& chosen_checks();

inline bool is_enabled(Check check) { return chosen_checks().has(check); }

}  // namespace clmimic
