// Whole numbers in users' text.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace clmimic {

// Nothing unless all of the text is a number that fits.
template <typename Number>
std::optional<Number> number_in(std::string_view text, int base = 10) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace clmimic
