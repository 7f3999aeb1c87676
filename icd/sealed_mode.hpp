// The two settings that keep a stranger's calls in bounds.
#pragma once

#include <charconv>
#include <cmath>

#include "icd/report.hpp"
#include "icd/settings.hpp"

namespace clmimic {

inline bool is_sealed_mode() {
  static const bool is_set = !settings::sealed.value().empty();
  return is_set;
}

// In operations, where the text is in billions. Zero is no limit. Throws a Failure if the text is no such number.
inline std::uint64_t work_limit_in(std::string_view text) {
  constexpr double billion = 1e9;
  double billions = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), billions);
  if (error != std::errc() || end != text.end() || std::isnan(billions) || billions < 0 || billions > billion) {
    throw Failure(
        fmt::format("{} must be a number from 0 to a billion, not '{}'", settings::work_limit.option, printable(text)));
  }
  return billions == 0 ? 0 : std::max<std::uint64_t>(1, static_cast<std::uint64_t>(billions * billion));
}

inline std::uint64_t chosen_work_limit() {
  static const std::uint64_t limit = [] {
    const std::string_view given = settings::work_limit.value();
    return work_limit_in(!given.empty() ? std::string(given)
                                        : fmt::to_string(is_sealed_mode() ? settings::default_work_limit : 0));
  }();
  return limit;
}

}  // namespace clmimic
