#include "tests/sim/builtins/numbers.hpp"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <limits>

namespace simtest {
namespace {

constexpr Number infinity = std::numeric_limits<Number>::infinity();

int largest_exponent(const Type& type) { return (1 << (type.bits - type.precision - 1)) - 1; }

Number random_floating(const Type& type, std::mt19937_64& random) {
  const Number fraction = std::ldexp(static_cast<Number>(random()), -63) - 1;
  const int top = largest_exponent(type);
  const int pick = static_cast<int>(random() % 12);
  switch (random() % 8) {
    case 0:
      return std::ldexp(fraction, top + 1 - pick / 4);
    case 1:
      return std::ldexp(fraction, -top + 8 - pick * type.precision / 8);
    case 2:
      return 1 + std::ldexp(fraction, -pick * type.precision / 12);
    case 3:
      return std::round(std::ldexp(fraction, pick)) / 2;
    case 4:
    case 5:
      return std::ldexp(fraction, pick - 1);
    case 6:
      return std::ldexp(fraction, static_cast<int>(random() % 66));
    default:
      return type.decode(random());
  }
}

}  // namespace

Number round_to_integer(Number value, Rounding rounding) {
  return rounding == Rounding::nearest_even ? std::nearbyint(value)
         : rounding == Rounding::to_zero    ? std::trunc(value)
         : rounding == Rounding::up         ? std::ceil(value)
                                            : std::floor(value);
}

Number Type::lowest() const { return is_floating() ? -highest() : is_signed ? -highest() - 1 : 0; }

Number Type::highest() const {
  if (is_floating()) {
    return std::ldexp(2 - std::ldexp(1.0L, 1 - precision), largest_exponent(*this));
  }
  return std::ldexp(1.0L, is_signed ? bits - 1 : bits) - 1;
}

Number Type::ulp(Number value) const {
  return std::ldexp(1.0L, std::max(std::ilogb(value), 1 - largest_exponent(*this)) + 1 - precision);
}

Number Type::rounded(Number value, Rounding rounding) const {
  if (!is_floating() || !std::isfinite(value)) {
    return value;
  }
  const Number result = round_to_integer(value / ulp(value), rounding) * ulp(value);
  if (std::fabs(result) <= highest()) {
    return result;
  }
  const bool overflows = rounding == Rounding::nearest_even || rounding == (value > 0 ? Rounding::up : Rounding::down);
  return std::copysign(overflows ? infinity : highest(), value);
}

std::uint64_t Type::encode(Number value) const {
  if (!is_floating()) {
    return value < 0 ? static_cast<std::int64_t>(value) : static_cast<std::uint64_t>(value);
  }
  return bits == 16   ? cl_half_from_float(static_cast<float>(value), CL_HALF_RTE)
         : bits == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                      : std::bit_cast<std::uint64_t>(static_cast<double>(value));
}

Number Type::decode(std::uint64_t pattern) const {
  if (is_floating()) {
    return bits == 16   ? cl_half_to_float(static_cast<cl_half>(pattern))
           : bits == 32 ? std::bit_cast<float>(static_cast<std::uint32_t>(pattern))
                        : std::bit_cast<double>(pattern);
  }
  const int unused = 64 - bits;
  return is_signed ? static_cast<Number>(static_cast<std::int64_t>(pattern << unused) >> unused)
                   : static_cast<Number>(pattern << unused >> unused);
}

Numbers Type::special_values() const {
  if (!is_floating()) {
    return {0, 1, 2, 3, decode(-1), decode(-2), decode(-3), lowest(), lowest() + 1, highest(), highest() - 1};
  }
  Numbers values = {std::numeric_limits<Number>::quiet_NaN()};
  const Number smallest_normal = std::ldexp(ulp(0), precision - 1);
  for (const Number magnitude : {0.0L, ulp(0), smallest_normal, 0.5L, 1.0L, 1.5L, 2.0L, 3.0L,
                                 std::ldexp(1.0L, precision), highest(), infinity}) {
    values.push_back(magnitude);
    values.push_back(-magnitude);
  }
  return values;
}

Numbers Type::random_values(std::size_t count, std::mt19937_64& random) const {
  Numbers values(count);
  for (Number& value : values) {
    if (is_floating()) {
      value = rounded(random_floating(*this, random));
    } else {
      const auto pattern = static_cast<std::int64_t>(random());
      value = decode(pattern >> (64 - bits + (pattern % 2 == 0 ? 0 : random() % bits)));
    }
  }
  return values;
}

bool is_same(Number first, Number second) {
  return std::isnan(first) ? std::isnan(second) : first == second && std::signbit(first) == std::signbit(second);
}

std::string spelt(Number value) {
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), "%.20Lg", value);
  return text.data();
}

std::vector<Column> sample_columns(const std::vector<Type>& types, std::size_t random_rows) {
  std::size_t special_rows = 1;
  for (const Type& type : types) {
    special_rows *= type.special_values().size();
  }
  std::mt19937_64 random(random_rows);
  std::vector<Column> columns;
  std::size_t period = 1;
  for (const Type& type : types) {
    const Numbers specials = type.special_values();
    Numbers values = type.random_values(special_rows + random_rows, random);
    for (std::size_t row = 0; row < special_rows; ++row) {
      values[row] = specials[row / period % specials.size()];
    }
    period *= specials.size();
    columns.push_back({type, std::move(values)});
  }
  return columns;
}

std::vector<Numbers> evaluate(const Rig& rig, const std::vector<Expression>& expressions,
                              const std::vector<Column>& columns, const Sizes& local_size) {
  const std::size_t rows = columns.front().values.size();
  std::string source = enable_half;
  for (const char* length : {"", "2", "3", "4", "8", "16"}) {
    source += std::string("#define T") + length + " " + columns.front().type.name + length + "\n";
  }
  source += R"(
    kernel void evaluate(global const ulong* in, global ulong* out) {
      const size_t row = get_global_id(0), rows = get_global_size(0);
      T t;
      int n;
  )";
  std::vector<std::uint64_t> patterns;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const auto& [type, values] = columns[index];
    source += std::string(type.name) + " " + "xyz"[index] + " = *(global const " + type.name + "*)&in[row + rows * " +
              std::to_string(index) + "];\n";
    for (const Number value : values) {
      patterns.push_back(type.encode(value));
    }
  }
  for (std::size_t index = 0; index < expressions.size(); ++index) {
    source += std::string("*(global ") + expressions[index].type.name + "*)&out[row + rows * " + std::to_string(index) +
              "] = (" + expressions[index].text + ");\n";
  }

  const Kernel kernel = rig.kernel(source + "}", "evaluate", "-cl-std=CL3.0");
  const Mem input = rig.buffer_of(patterns);
  const Mem output = rig.empty_buffer(rows * expressions.size() * sizeof(std::uint64_t));
  set_arguments(kernel, input, output);
  rig.launch(kernel, {rows}, local_size);
  patterns = rig.read<std::uint64_t>(output);

  std::vector<Numbers> results(expressions.size(), Numbers(rows));
  for (std::size_t index = 0; index < patterns.size(); ++index) {
    results[index / rows][index % rows] = expressions[index / rows].type.decode(patterns[index]);
  }
  return results;
}

std::string describe_row(const std::vector<Column>& columns, std::size_t row) {
  std::string text = "row " + std::to_string(row);
  for (std::size_t index = 0; index < columns.size(); ++index) {
    text +=
        std::string(", ") + columns[index].type.name + " " + "xyz"[index] + " = " + spelt(columns[index].values[row]);
  }
  return text;
}

void expect_same(const std::string& what, const Numbers& actual, const Numbers& expected,
                 const std::vector<Column>& columns) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t row = 0; row < actual.size(); ++row) {
    if (!is_same(actual[row], expected[row])) {
      FAIL() << what << " is " << spelt(actual[row]) << ", not " << spelt(expected[row]) << ", in "
             << describe_row(columns, row);
    }
  }
}

}  // namespace simtest
