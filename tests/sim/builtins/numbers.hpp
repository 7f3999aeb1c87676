// OpenCL C's scalar types, and a way to evaluate expressions over them on the device.
// A long double holds every value of every one of them exactly, so the references need no templates.
#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "tests/sim/support/simulator.hpp"

namespace simtest {

using Number = long double;
using Numbers = std::vector<Number>;

enum class Rounding : std::uint8_t { nearest_even, to_zero, up, down };

Number round_to_integer(Number value, Rounding rounding);

struct Type {
  const char* name;
  int bits;
  bool is_signed;
  // Of the significand, with the hidden bit. Zero for an integer type.
  int precision = 0;

  [[nodiscard]] bool is_floating() const { return precision > 0; }
  // The ends of the finite range.
  [[nodiscard]] Number lowest() const;
  [[nodiscard]] Number highest() const;
  // The distance between neighbours of a floating-point type at this magnitude.
  [[nodiscard]] Number ulp(Number value) const;
  [[nodiscard]] Number rounded(Number value, Rounding rounding = Rounding::nearest_even) const;

  [[nodiscard]] std::uint64_t encode(Number value) const;
  // Looks at the low bits only, so that this also wraps an integer.
  [[nodiscard]] Number decode(std::uint64_t pattern) const;

  // Zeros, limits and the like. Few enough that all pairs of them can be tried.
  [[nodiscard]] Numbers special_values() const;
  // Spread over all magnitudes, with more of them near one and near the ends of the range.
  [[nodiscard]] Numbers random_values(std::size_t count, std::mt19937_64& random) const;
};

inline constexpr Type char_type{"char", 8, true};
inline constexpr Type uchar_type{"uchar", 8, false};
inline constexpr Type short_type{"short", 16, true};
inline constexpr Type ushort_type{"ushort", 16, false};
inline constexpr Type int_type{"int", 32, true};
inline constexpr Type uint_type{"uint", 32, false};
inline constexpr Type long_type{"long", 64, true};
inline constexpr Type ulong_type{"ulong", 64, false};
inline constexpr Type half_type{"half", 16, true, 11};
inline constexpr Type float_type{"float", 32, true, 24};
inline constexpr Type double_type{"double", 64, true, 53};

inline constexpr std::array integer_types = {char_type, uchar_type, short_type, ushort_type,
                                             int_type,  uint_type,  long_type,  ulong_type};
inline constexpr std::array floating_types = {half_type, float_type, double_type};
inline constexpr std::array all_types = {char_type, uchar_type, short_type, ushort_type, int_type,   uint_type,
                                         long_type, ulong_type, half_type,  float_type,  double_type};

// For parameterised tests.
inline std::string name_of_type(const testing::TestParamInfo<Type>& info) { return info.param.name; }
inline void PrintTo(const Type& type, std::ostream* stream) { *stream << type.name; }

class TypedTest : public SimulatorTest, public testing::WithParamInterface<Type> {};

// Tells zeros apart, and NaNs not.
bool is_same(Number first, Number second);
std::string spelt(Number value);

struct Column {
  Type type;
  Numbers values;
};

// Every combination of the types' special values, and then `random_rows` rows of random ones.
std::vector<Column> sample_columns(const std::vector<Type>& types, std::size_t random_rows);

struct Expression {
  Type type;
  std::string text;
};

inline constexpr const char* enable_half = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";

// One work-item for each row, which knows the columns as x, y and z, and the type of x as T, with T2 to T16.
// `t` and `n` are spare variables of T and of int. The result has the values of each expression in turn.
std::vector<Numbers> evaluate(const Rig& rig, const std::vector<Expression>& expressions,
                              const std::vector<Column>& columns, const Sizes& local_size = {});

// Fails the test at the first row that is not the same.
void expect_same(const std::string& what, const Numbers& actual, const Numbers& expected,
                 const std::vector<Column>& columns);
std::string describe_row(const std::vector<Column>& columns, std::size_t row);

}  // namespace simtest
