#include "sim/runtime/programs/arithmetic.hpp"

#include <algorithm>

#include "sim/runtime/core/device.hpp"

namespace clmimic::sim {
namespace {

bool applies(const Texts& occasions, const std::vector<BuildOption>& given) {
  const auto lists = [&](const std::string& occasion) { return std::ranges::count(occasions, occasion) != 0; };
  if (std::ranges::any_of(given, [&](const BuildOption& option) { return lists("unless " + option.flag); })) {
    return false;
  }
  return lists("always") || std::ranges::any_of(given, lists, &BuildOption::flag);
}

}  // namespace

ArithmeticStyle arithmetic_style() {
  const Behaviours& driver = behaviours();
  ArithmeticStyle style{.quotient_by_zero_is_dividend = driver.quotient_by_zero_is_dividend,
                        .remainder_by_zero = static_cast<ArithmeticStyle::Remainder>(driver.remainder_by_zero),
                        .small_longs_divide_as_ints = driver.small_longs_divide_as_ints,
                        .cut_to_24_bits = driver.cut_to_24_bits,
                        .reversed_clamp_gives_low = driver.reversed_clamp_gives_low,
                        .ilogb_of_nan_is_least = driver.ilogb_of_nan_is_least,
                        .overflow_converts_to_least = driver.overflow_converts_to_least,
                        .float_to_uint = static_cast<ArithmeticStyle::ToUnsigned>(driver.float_to_uint),
                        .wide_to_unsigned = static_cast<ArithmeticStyle::ToUnsigned>(driver.wide_to_unsigned),
                        .casts_to_char_saturate_as_short = driver.casts_to_char_saturate_as_short,
                        .wide_nan_converts_to_sign_bit = driver.wide_nan_converts_to_sign_bit,
                        .canonical_float_nan = static_cast<std::uint32_t>(driver.canonical_float_nan),
                        .nans_of_functions = {},
                        .min_and_max_keep_second_nan = driver.min_and_max_keep_second_nan,
                        .equal_extremes = static_cast<ArithmeticStyle::Tie>(driver.equal_extremes)};
  for (const std::string& entry : driver.nans_of_functions) {
    const std::size_t space = entry.rfind(' ');
    style.nans_of_functions[entry.substr(0, space)] = std::strtoull(entry.c_str() + (space + 1), nullptr, 0);
  }
  return style;
}

void take_liberties(const std::vector<BuildOption>& given, CompileOptions& options) {
  const Behaviours& driver = behaviours();
  const auto when = [&](const Texts& occasions, Liberties one) { return applies(occasions, given) ? one : 0; };
  options.liberties = (applies(driver.fusing_mad, given) ? 0 : liberty::unfused_mad) |
                      when(driver.fusing_across_statements, liberty::fusing_across_statements) |
                      when(driver.dividing_by_reciprocal, liberty::dividing_by_reciprocal) |
                      when(driver.inverting_constant_divisors, liberty::inverting_constant_divisors) |
                      when(driver.assuming_finite, liberty::assuming_finite) |
                      when(driver.folding_class_tests, liberty::folding_class_tests) |
                      when(driver.ignoring_sign_of_zero, liberty::ignoring_sign_of_zero) |
                      when(driver.reassociating, liberty::reassociating) |
                      when(driver.exploiting_undefined, liberty::exploiting_undefined);
  options.flushes_denormals = applies(driver.flushing_denormals, given);
}

}  // namespace clmimic::sim
