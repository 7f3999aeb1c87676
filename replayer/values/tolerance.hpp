// How far two correct drivers' results may lie apart.
//
// Integers must be equal, and normalised image channels may be one apart. Floating-point numbers a and b agree if
//
//   both are NaN, or a == b, or both are finite and
//   |a - b| <= max(relative * max(|a|, |b|, scale / 10), absolute, the smallest normal number)
//
// `scale` allows for cancellation, which leaves a small result with the error of the large terms that made it. It is
// the largest magnitude among the finite numbers of the same member, in the same group of 256 elements, that agree with
// a scale of 0. One that is the same on both sides counts as at most 1, since it may be a mark such as FLT_MAX.
#pragma once

#include "replayer/values/element_type.hpp"

namespace clmimic::values {

constexpr Word elements_in_group = 256;
constexpr double share_of_scale = 0.1;

struct Tolerance {
  // Absent for each precision's default. If it is given, bytes of unknown type are taken for floats too.
  std::optional<double> relative;
  double absolute = 0;

  // "RELATIVE", "RELATIVE,ABSOLUTE", or nothing for the default. Throws a Failure for anything else.
  static Tolerance parse(std::string_view text);

  // Every bit outside padding must be equal.
  [[nodiscard]] bool is_exact() const { return relative == 0.0 && absolute == 0; }
  // For a half, a float or a double, by its size in bytes.
  [[nodiscard]] double relative_for(Word size) const;
  [[nodiscard]] double absolute_for(Word size) const;

  [[nodiscard]] bool accepts(Word size, double one, double other, double scale) const;
};

}  // namespace clmimic::values
