// The integer functions against 128-bit arithmetic, and the functions that pick bits and elements.

#include <algorithm>
#include <bit>

#include "tests/sim/builtins/numbers.hpp"

namespace simtest {
namespace {

using Wide = __int128;
using Bits = unsigned __int128;

struct IntegerFunction {
  const char* expression;
  // The result is wrapped to the type.
  Wide (*reference)(Wide x, Wide y, Wide z);
};

#define OF(...) \
  []([[maybe_unused]] Wide x, [[maybe_unused]] Wide y, [[maybe_unused]] Wide z) -> Wide { return __VA_ARGS__; }

class Integers : public TypedTest {
 protected:
  void check(const std::vector<IntegerFunction>& functions, const Type& result = GetParam()) const {
    const std::vector<Column> columns = sample_columns({GetParam(), GetParam(), GetParam()}, 500);
    std::vector<Expression> expressions;
    expressions.reserve(functions.size());
    for (const IntegerFunction& function : functions) {
      expressions.push_back({result, function.expression});
    }
    const std::vector<Numbers> results = evaluate(*this, expressions, columns);
    for (std::size_t index = 0; index < functions.size(); ++index) {
      Numbers expected(results[index].size());
      for (std::size_t row = 0; row < expected.size(); ++row) {
        const auto value = [&](int column) { return static_cast<Wide>(columns[column].values[row]); };
        expected[row] = result.decode(functions[index].reference(value(0), value(1), value(2)));
      }
      expect_same(functions[index].expression, results[index], expected, columns);
    }
  }

  static int bits() { return GetParam().bits; }
  static std::uint64_t pattern(Wide x) { return static_cast<std::uint64_t>(x) << (64 - bits()) >> (64 - bits()); }
  static bool has_top_bit(Wide x) { return (x >> (bits() - 1) & 1) != 0; }
  static Wide high_product(Wide x, Wide y) { return static_cast<Wide>(static_cast<Bits>(x) * y >> bits()); }

  static Wide saturated(Wide x) {
    return std::clamp(x, static_cast<Wide>(GetParam().lowest()), static_cast<Wide>(GetParam().highest()));
  }

  static Wide saturated_multiply_add(Wide x, Wide y, Wide z) {
    Wide result = 0;
    const bool overflows = __builtin_mul_overflow(x, y, &result) || __builtin_add_overflow(result, z, &result);
    return overflows ? static_cast<Wide>(GetParam().highest()) : saturated(result);
  }

  static Wide rotated(Wide x, Wide count) {
    const Bits shifted = static_cast<Bits>(pattern(x)) << (count & (bits() - 1));
    return static_cast<Wide>(shifted | shifted >> bits());
  }
};

INSTANTIATE_TEST_SUITE_P(Builtins, Integers, testing::ValuesIn(integer_types), name_of_type);

TEST_P(Integers, ArithmeticNeverOverflowsOnTheWay) {
  check({{"abs(x)", OF(x < 0 ? -x : x)},
         {"abs_diff(x, y)", OF(x < y ? y - x : x - y)},
         {"add_sat(x, y)", OF(saturated(x + y))},
         {"sub_sat(x, y)", OF(saturated(x - y))},
         {"hadd(x, y)", OF((x + y) >> 1)},
         {"rhadd(x, y)", OF((x + y + 1) >> 1)},
         {"min(x, y)", OF(std::min(x, y))},
         {"max((T3)(z, z, x), y).z", OF(std::max(x, y))},
         {"clamp(x, min(y, z), max(y, z))", OF(std::clamp(x, std::min(y, z), std::max(y, z)))},
         {"mul_hi(x, y)", OF(high_product(x, y))},
         {"mad_hi(x, y, z)", OF(static_cast<std::uint64_t>(high_product(x, y)) + z)},
         {"mad_sat(x, y, z)", OF(saturated_multiply_add(x, y, z))}});
}

TEST_P(Integers, BitsAreCountedAndMovedWithinTheType) {
  check({{"clz(x)", OF(std::countl_zero(pattern(x)) - (64 - bits()))},
         {"ctz(x)", OF(std::min(std::countr_zero(pattern(x)), bits()))},
         {"popcount(x)", OF(std::popcount(pattern(x)))},
         {"rotate(x, y)", OF(rotated(x, y))},
         {"bitselect(x, y, z)", OF((x & ~z) | (y & z))},
         {"select(x, y, z)", OF(z != 0 ? y : x)},
         {"select((T2)x, (T2)y, (T2)(0, z)).y", OF(has_top_bit(z) ? y : x)}});
}

TEST_P(Integers, FunctionsOfOnlySomeTypesWork) {
  if (GetParam().is_signed) {
    check({{"any(x)", OF(x < 0)},
           {"any((T3)(x, y, z))", OF(x < 0 || y < 0 || z < 0)},
           {"all((T4)(x, y, z, x))", OF(x < 0 && y < 0 && z < 0)}});
  } else {
    check({{"shuffle((T4)(x, 1, y, 3), (T2)(0, z)).y", OF(z % 2 == 1   ? z % 4
                                                          : z % 4 == 0 ? x
                                                                       : y)},
           {"shuffle2((T2)(0, 1), (T2)(x, y), (T8)z).s7", OF(z % 4 < 2    ? z % 4
                                                             : z % 4 == 2 ? x
                                                                          : y)}});
  }
  if (bits() == 32) {
    check({{"mul24(x >> 8, y >> 8)", OF((x >> 8) * (y >> 8))},
           {"mad24(x >> 8, y >> 8, z)", OF((x >> 8) * (y >> 8) + z)}});
  }
  if (bits() < 64) {
    check({{"upsample(x, abs(y))", OF(x * (Wide{1} << bits()) + (y < 0 ? -y : y))}}, long_type);
  }
}

}  // namespace
}  // namespace simtest
