// The rows of operations.def as functions. All of it is inlined into loops over lanes, and is written so that they
// vectorise: without branches, and without instructions that only some vector units have.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "sim/engine/half.hpp"
#include "sim/program/operations.hpp"

namespace clmimic::sim::semantics {

using Truth = std::uint32_t;

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == sizeof(std::uint64_t), std::uint64_t, std::uint32_t>;

[[gnu::always_inline]] inline Truth truth(bool value) { return value ? UINT32_MAX : 0; }

template <typename U>
[[gnu::always_inline]] inline U chosen(Truth condition, U a, U b) {
  const auto mask = static_cast<U>(static_cast<std::int32_t>(condition));
  return (a & mask) | (b & ~mask);
}

template <typename U>
[[gnu::always_inline]] inline U shift_count(U count) {
  return count & (std::numeric_limits<U>::digits - 1);
}

template <typename T>
[[gnu::always_inline]] inline T multiply_high(T a, T b) {
  using Narrow = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
  using Wide = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
  using Product = std::conditional_t<sizeof(T) == sizeof(std::uint32_t), Narrow, Wide>;
  return static_cast<T>(static_cast<Product>(a) * b >> (8 * sizeof(T)));
}

// A division by zero gives all ones, and the one quotient that overflows wraps.
template <typename T>
[[gnu::always_inline]] inline T quotient(T a, T b) {
  const bool overflows = std::is_signed_v<T> & (a == std::numeric_limits<T>::min()) & (b == static_cast<T>(-1));
  const T divisor = ((b == 0) | overflows) ? 1 : b;
  if constexpr (sizeof(T) == sizeof(std::uint32_t)) {
    // Exact, because a double has more than 32 bits to spare.
    const auto result = static_cast<T>(static_cast<double>(a) / static_cast<double>(divisor));
    return b == 0 ? static_cast<T>(-1) : result;
  } else {
    const T result = a / divisor;
    return b == 0 ? static_cast<T>(-1) : result;
  }
}

template <typename U>
[[gnu::always_inline]] inline U smeared_right(U bits) {
  bits |= bits >> 1U;
  bits |= bits >> 2U;
  bits |= bits >> 4U;
  bits |= bits >> 8U;
  bits |= bits >> 16U;
  return bits | bits >> 16U >> 16U;
}

template <typename U>
[[gnu::always_inline]] inline U count_ones(U bits) {
  constexpr U ones = std::numeric_limits<U>::max();
  bits -= bits >> 1U & ones / 3;
  bits = (bits & ones / 5) + (bits >> 2U & ones / 5);
  bits = (bits + (bits >> 4U)) & ones / 17;
  bits += bits >> 8U;
  bits += bits >> 16U;
  return (bits + (bits >> 16U >> 16U)) & 0x7fU;
}

template <typename F>
[[gnu::always_inline]] inline F rounded_away(F value) {
  const F whole = std::trunc(value);
  return whole + std::copysign(std::fabs(value - whole) >= F{0.5} ? F{1} : F{0}, value);
}

// Rounds towards zero. What is out of range gives the nearest integer, and a NaN gives zero.
template <typename Integer, typename F>
[[gnu::always_inline]] inline Integer saturated(F value) {
  constexpr auto lowest = static_cast<F>(std::numeric_limits<Integer>::min());
  constexpr F beyond = 2 * static_cast<F>(Integer{1} << (std::numeric_limits<Integer>::digits - 1));
  const F raised = value < lowest ? lowest : value;
  const auto whole = static_cast<Integer>(raised < beyond ? raised : F{0});
  return value >= beyond ? std::numeric_limits<Integer>::max() : whole;
}

template <Operation Which, typename U, typename S, typename F>
struct Row;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a parameter list.
#define OPERATION(name, Result, parameters, ...)                                  \
  template <typename U, typename S, typename F>                                   \
  struct Row<Operation::name, U, S, F> {                                          \
    [[gnu::always_inline]] static Result apply parameters { return __VA_ARGS__; } \
  };
// NOLINTEND(bugprone-macro-parentheses)
#include "sim/program/operations.def"
#undef OPERATION

template <Operation Which, Width Of>
using Form = std::conditional_t<Of == Width::wide, Row<Which, std::uint64_t, std::int64_t, double>,
                                Row<Which, std::uint32_t, std::int32_t, float>>;

// An array with `Entry<Form, its function type>::value` for the narrow and the wide form of each operation.
template <template <typename, typename> typename Entry>
constexpr auto for_every_form() {
  return std::array{
#define OPERATION(name, ...)                                                                                     \
  std::array{                                                                                                    \
      Entry<Form<Operation::name, Width::narrow>, decltype(Form<Operation::name, Width::narrow>::apply)>::value, \
      Entry<Form<Operation::name, Width::wide>, decltype(Form<Operation::name, Width::wide>::apply)>::value},
#include "sim/program/operations.def"
#undef OPERATION
  };
}

}  // namespace clmimic::sim::semantics
