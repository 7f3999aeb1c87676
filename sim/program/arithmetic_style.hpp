// The results that a device gives where OpenCL C leaves them open. sim/vendor/mechanisms/arithmetic.def explains each.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace clmimic::sim {

struct ArithmeticStyle {
  // These have the order of the profile's choices.
  enum class Remainder : std::uint8_t { dividend, all_ones, zero, sign_of_dividend };
  enum class ToUnsigned : std::uint8_t { saturated, all_ones, magnitude };
  enum class Tie : std::uint8_t { first, second, by_sign };

  bool quotient_by_zero_is_dividend = false;
  Remainder remainder_by_zero = Remainder::dividend;
  bool small_longs_divide_as_ints = false;
  std::vector<std::string> cut_to_24_bits;
  bool reversed_clamp_gives_low = false;
  bool ilogb_of_nan_is_least = false;

  bool overflow_converts_to_least = false;
  ToUnsigned float_to_uint = ToUnsigned::saturated;
  ToUnsigned wide_to_unsigned = ToUnsigned::saturated;
  bool casts_to_char_saturate_as_short = false;
  bool wide_nan_converts_to_sign_bit = false;

  std::uint32_t canonical_float_nan = 0;
  // By the function's name and type, as in "log float".
  std::map<std::string, std::uint64_t> nans_of_functions;
  bool min_and_max_keep_second_nan = false;
  Tie equal_extremes = Tie::first;

  auto operator<=>(const ArithmeticStyle&) const = default;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(quotient_by_zero_is_dividend, remainder_by_zero, small_longs_divide_as_ints, cut_to_24_bits,
            reversed_clamp_gives_low, ilogb_of_nan_is_least, overflow_converts_to_least, float_to_uint,
            wide_to_unsigned, casts_to_char_saturate_as_short, wide_nan_converts_to_sign_bit, canonical_float_nan,
            nans_of_functions, min_and_max_keep_second_nan, equal_extremes);
  }
};

// What the optimiser may do to one program. Each of its functions carries the set as an attribute, so that it lasts
// through linking.
using Liberties = std::uint32_t;

namespace liberty {

constexpr Liberties unfused_mad = 1U << 0U;
constexpr Liberties fusing_across_statements = 1U << 1U;
constexpr Liberties dividing_by_reciprocal = 1U << 2U;
constexpr Liberties inverting_constant_divisors = 1U << 3U;
constexpr Liberties assuming_finite = 1U << 4U;
constexpr Liberties folding_class_tests = 1U << 5U;
constexpr Liberties ignoring_sign_of_zero = 1U << 6U;
constexpr Liberties reassociating = 1U << 7U;
constexpr Liberties exploiting_undefined = 1U << 8U;

constexpr std::string_view attribute = "clmimic-liberties";

}  // namespace liberty
}  // namespace clmimic::sim
