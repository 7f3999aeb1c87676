// Where the register program keeps values, and how its accesses find their offsets.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace clmimic::sim {

// See sim/engine/step.hpp for the frame that these are in.
struct Slot {
  std::int32_t offset = 0;

  [[nodiscard]] bool is_uniform() const { return offset < 0; }
  bool operator==(const Slot&) const = default;
};

struct Term {
  enum class Kind : std::uint8_t { wide, signed_narrow, unsigned_narrow };

  Kind kind = Kind::wide;
  Slot slot{};
  std::uint64_t scale = 0;

  bool operator==(const Term&) const = default;
};

// An offset as a sum, which wraps at 64 bits.
struct AddressMode {
  static constexpr std::uint64_t max_index_scale = 1U << 24U;

  std::uint64_t displacement = 0;
  std::array<Term, 2> uniform{};
  std::uint8_t uniform_count = 0;
  // The one term that varies.
  std::optional<Term> index{};

  // The allocation and the terms come first among an access's operands.
  [[nodiscard]] std::size_t operand_count() const { return 1 + uniform_count + (index ? 1 : 0); }
};

}  // namespace clmimic::sim
