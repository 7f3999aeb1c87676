#pragma once

namespace clmimic::sim {

template <typename Unsigned>
constexpr Unsigned divide_up(Unsigned value, Unsigned unit) {
  return (value + unit - 1) / unit;
}

template <typename Unsigned>
constexpr Unsigned round_up(Unsigned value, Unsigned unit) {
  return divide_up(value, unit) * unit;
}

}  // namespace clmimic::sim
