#include "replayer/values/tolerance.hpp"

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>

#include "icd/report.hpp"

namespace clmimic::values {
namespace {

struct Precision {
  // Some hundreds of ulps for a float: enough for a long sum in another order, or for a chain of built-in functions.
  double default_tolerance;
  // Drivers may flush what lies below it to zero.
  double smallest_normal;
};

constexpr Precision precision_of(Word size) {
  if (size == sizeof(cl_half)) {
    return {1e-2, 0x1p-14};
  }
  return size == sizeof(float) ? Precision{1e-4, FLT_MIN} : Precision{1e-9, DBL_MIN};
}

}  // namespace

Tolerance Tolerance::parse(std::string_view text) {
  if (text.empty()) {
    return {};
  }
  const auto number = [&](std::string_view part) {
    double value = 0;
    const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), value);
    if (error != std::errc{} || end != part.data() + part.size() || !std::isfinite(value) || value < 0) {
      throw Failure(fmt::format(
          "--tolerance takes a relative error such as 1e-3, or that and an absolute one such as 1e-3,1e-6, not '{}'",
          printable(text)));
    }
    return value;
  };
  const std::size_t comma = text.find(',');
  return {number(text.substr(0, comma)), comma == std::string_view::npos ? 0 : number(text.substr(comma + 1))};
}

double Tolerance::relative_for(Word size) const { return relative.value_or(precision_of(size).default_tolerance); }

double Tolerance::absolute_for(Word size) const {
  return is_exact() ? 0 : std::max(absolute, precision_of(size).smallest_normal);
}

bool Tolerance::accepts(Word size, double one, double other, double scale) const {
  if (!std::isfinite(one) || !std::isfinite(other)) {
    return one == other || (std::isnan(one) && std::isnan(other));
  }
  const double magnitude = std::max({std::abs(one), std::abs(other), scale * share_of_scale});
  return std::abs(one - other) <= std::max(relative_for(size) * magnitude, absolute_for(size));
}

}  // namespace clmimic::values
