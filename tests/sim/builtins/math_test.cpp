// The maths, common, relational and geometric functions, against long double and the specification's error bounds.

#include <climits>
#include <cmath>
#include <numbers>

#include "tests/sim/builtins/numbers.hpp"

namespace simtest {
namespace {

constexpr std::size_t random_samples = 2000;
constexpr Number pi = std::numbers::pi_v<Number>;
constexpr Number not_a_number = NAN;
// As a bound: the result is the reference, rounded to nearest.
constexpr double exact = 0;

struct Function {
  const char* expression;
  Number (*reference)(Number x, Number y);
  // In ulps.
  double bound = exact;
  double half_bound = exact;
};

// Makes a reference out of an expression in x and y.
#define MATH_OF(...) []([[maybe_unused]] Number x, [[maybe_unused]] Number y) -> Number { return __VA_ARGS__; }

bool is_odd(Number value) { return std::fabs(std::fmod(value, 2.0L)) == 1; }

Number sinpi(Number x) {
  const Number nearest = std::nearbyint(x);
  const Number sine = std::sin(pi * (x - nearest));
  return sine == 0 ? std::copysign(0.0L, x) : is_odd(nearest) ? -sine : sine;
}

Number cospi(Number x) { return sinpi(0.5L - std::fabs(std::remainder(x, 2.0L))) + 0.0L; }

Number powr(Number x, Number y) {
  const bool is_indeterminate = (y == 0 && (x == 0 || std::isinf(x))) || (x == 1 && std::isinf(y));
  return x < 0 || std::isunordered(x, y) || is_indeterminate ? not_a_number : std::pow(std::fabs(x), y);
}

Number rootn(Number x, Number n) {
  const Number root = std::pow(std::fabs(x), 1 / n);
  return is_odd(n) ? std::copysign(root, x) : n == 0 || x < 0 ? not_a_number : root;
}

// The low seven bits of the nearest quotient, with its sign.
Number quotient_bits(Number x, Number y) {
  const Number dividend = std::fmod(std::fabs(x), 128 * std::fabs(y));
  const Number quotient = std::nearbyint((dividend - std::remainder(dividend, y)) / std::fabs(y));
  return std::isnan(quotient) ? 0 : std::fmod(quotient, 128.0L) * (std::signbit(x) == std::signbit(y) ? 1 : -1) + 0.0L;
}

Number gamma_sign(Number x) { return x > 0 ? 1 : !(x > std::floor(x)) ? 0 : is_odd(std::floor(x)) ? -1 : 1; }

Number exponent_of(Number x) { return x == 0 ? INT_MIN : std::isfinite(x) ? std::ilogb(x) : INT_MAX; }
bool is_finite_nonzero(Number x) { return x != 0 && std::isfinite(x); }

Number error_in_ulps(const Type& type, Number actual, Number expected) {
  if (is_same(actual, type.rounded(expected))) {
    return 0;
  }
  if (!is_finite_nonzero(expected) || std::isnan(actual)) {
    return INFINITY;
  }
  const Number beyond_range = std::copysign(type.highest() + type.ulp(type.highest()), actual);
  return std::fabs((std::isinf(actual) ? beyond_range : actual) - expected) / type.ulp(expected);
}

class Math : public TypedTest {
 protected:
  void check(const std::vector<Function>& functions, const std::vector<Column>& columns,
             const Type& result = GetParam()) const {
    std::vector<Expression> expressions;
    expressions.reserve(functions.size());
    for (const Function& function : functions) {
      expressions.push_back({result, function.expression});
    }
    const std::vector<Numbers> results = evaluate(*this, expressions, columns);
    for (std::size_t index = 0; index < functions.size(); ++index) {
      check_one(functions[index], columns, result, results[index]);
    }
  }

  static void check_one(const Function& function, const std::vector<Column>& columns, const Type& type,
                        const Numbers& actual) {
    const double bound = type.bits == 16 ? function.half_bound : function.bound;
    for (std::size_t row = 0; row < actual.size(); ++row) {
      const Number expected = function.reference(columns.front().values[row], columns.back().values[row]);
      const bool is_right = bound == exact ? is_same(actual[row], type.rounded(expected))
                                           : error_in_ulps(type, actual[row], expected) <= bound;
      if (!is_right) {
        FAIL() << function.expression << " is " << spelt(actual[row]) << ", not " << spelt(expected) << ", in "
               << describe_row(columns, row);
      }
    }
  }

  static std::vector<Column> one_column() { return sample_columns({GetParam()}, random_samples); }
  static std::vector<Column> two_columns() { return sample_columns({GetParam(), GetParam()}, random_samples); }

  // The neighbours of each of these, on both sides of zero.
  static std::vector<Column> around(const Numbers& centres) {
    const Type& type = GetParam();
    Numbers values;
    for (const Number centre : centres) {
      for (const Number distance : {0, 1, 2, 3, 5, 100, 10000, -1, -2, -3, -5, -100, -10000}) {
        values.push_back(type.rounded(centre + distance * type.ulp(centre)));
        values.push_back(-values.back());
      }
    }
    return {{type, values}};
  }
};

INSTANTIATE_TEST_SUITE_P(Builtins, Math, testing::ValuesIn(floating_types), name_of_type);

std::vector<Function> exponentials() {
  return {
      {"exp(x)", MATH_OF(std::exp(x)), 3, 2},
      {"exp2(x)", MATH_OF(std::exp2(x)), 3, 2},
      {"exp10(x)", MATH_OF(::exp10l(x)), 3, 2},
      {"expm1(x)", MATH_OF(std::expm1(x)), 3, 2},
      {"sinh(x)", MATH_OF(std::sinh(x)), 4, 2},
      {"cosh(x)", MATH_OF(std::cosh(x)), 4, 2},
      {"tanh(x)", MATH_OF(std::tanh(x)), 5, 2},
      {"erf(x)", MATH_OF(std::erf(x)), 16, 4},
      {"erfc(x)", MATH_OF(std::erfc(x)), 16, 4},
      {"tgamma(x)", MATH_OF(std::tgamma(x)), 16, 4},
      {"pow((T)3, x)", MATH_OF(std::pow(3.0L, x)), 16, 4},
  };
}

TEST_P(Math, ExponentialsAreWithinTheirBounds) { check(exponentials(), one_column()); }

TEST_P(Math, ExponentialsOverflowAndUnderflowNoEarlierThanTheType) {
  Numbers edges;
  for (const Number limit : {GetParam().highest(), 2 * GetParam().highest(), GetParam().ulp(0)}) {
    edges.insert(edges.end(), {std::log(limit), std::log2(limit), std::log10(limit), std::log(limit) / std::log(3.0L)});
  }
  check(exponentials(), around(edges));
}

TEST_P(Math, GammaIsAccurateBesidePolesWhereItIsOtherwiseDenormal) {
  check({{"tgamma(x)", MATH_OF(std::tgamma(x)), 16, 4}}, around({12, 36, 40, 171, 173, 177, 181, 184, 190}));
}

TEST_P(Math, LogarithmsAndRootsAreWithinTheirBounds) {
  check({{"log(x)", MATH_OF(std::log(x)), 3, 2},
         {"log2(x)", MATH_OF(std::log2(x)), 3, 2},
         {"log10(x)", MATH_OF(std::log10(x)), 3, 2},
         {"log1p(x)", MATH_OF(std::log1p(x)), 2, 2},
         {"asinh(x)", MATH_OF(std::asinh(x)), 4, 2},
         {"acosh(x)", MATH_OF(std::acosh(x)), 4, 2},
         {"atanh(x)", MATH_OF(std::atanh(x)), 5, 2},
         {"sqrt(x)", MATH_OF(std::sqrt(x)), 0.5, 0.5},
         {"rsqrt(x)", MATH_OF(1 / std::sqrt(x)), 2, 1},
         {"cbrt(x)", MATH_OF(std::cbrt(x)), 2, 2},
         // The specification has no bound for these. This one holds away from the zeros.
         {"lgamma(fabs(x) + 4)", MATH_OF(std::lgamma(GetParam().rounded(std::fabs(x) + 4))), 16, 4},
         {"lgamma_r(fabs(x) + 4, &n)", MATH_OF(std::lgamma(GetParam().rounded(std::fabs(x) + 4))), 16, 4}},
        one_column());
}

TEST_P(Math, TrigonometryIsWithinItsBounds) {
  check({{"sin(x)", MATH_OF(std::sin(x)), 4, 2},
         {"cos(x)", MATH_OF(std::cos(x)), 4, 2},
         {"tan(x)", MATH_OF(std::tan(x)), 5, 2},
         {"sincos(x, &t)", MATH_OF(std::sin(x)), 4, 2},
         {"sincos(x, &t), t", MATH_OF(std::cos(x)), 4, 2},
         {"sinpi(x)", MATH_OF(sinpi(x)), 4, 2},
         {"cospi(x)", MATH_OF(cospi(x)), 4, 2},
         {"tanpi(x)", MATH_OF(sinpi(x) / cospi(x)), 6, 2},
         {"asin(x)", MATH_OF(std::asin(x)), 4, 2},
         {"acos(x)", MATH_OF(std::acos(x)), 4, 2},
         {"atan(x)", MATH_OF(std::atan(x)), 5, 2},
         {"asinpi(x)", MATH_OF(std::asin(x) / pi), 5, 2},
         {"acospi(x)", MATH_OF(std::acos(x) / pi), 5, 2},
         {"atanpi(x)", MATH_OF(std::atan(x) / pi), 5, 2},
         {"degrees(x)", MATH_OF(x * 180 / pi), 2, 2},
         {"radians(x)", MATH_OF(x * pi / 180), 2, 2}},
        one_column());
}

TEST_P(Math, FunctionsOfTwoAreWithinTheirBounds) {
  check({{"pow(x, y)", MATH_OF(std::pow(x, y)), 16, 4},
         {"powr(x, y)", MATH_OF(powr(x, y)), 16, 4},
         {"atan2(x, y)", MATH_OF(std::atan2(x, y)), 6, 2},
         {"atan2pi(x, y)", MATH_OF(std::atan2(x, y) / pi), 6, 2},
         {"hypot(x, y)", MATH_OF(std::hypot(x, y)), 4, 2}},
        two_columns());
  check({{"pown(x, y)", MATH_OF(std::pow(x, y)), 16, 4},
         {"rootn(x, y)", MATH_OF(rootn(x, y)), 16, 4},
         {"ldexp(x, y)", MATH_OF(std::ldexp(x, static_cast<int>(y)))}},
        sample_columns({GetParam(), int_type}, random_samples));
}

TEST_P(Math, TheFirstPowerOfTheLargestValueIsFinite) {
  check({{"pow(x, y)", MATH_OF(x)}}, {{GetParam(), {GetParam().lowest(), GetParam().highest()}}, {GetParam(), {1, 1}}});
}

TEST_P(Math, PrescribedValuesAreExact) {
  const Number infinity = INFINITY;
  check({{"atan2pi(x, y)", MATH_OF(std::atan2(x, y) / pi)},
         {"atanpi(x)", MATH_OF(std::atan(x) / pi)},
         {"tanh(x)", MATH_OF(std::tanh(x))},
         {"erf(x)", MATH_OF(std::erf(x))},
         {"erfc(x)", MATH_OF(std::erfc(x))},
         {"exp(x)", MATH_OF(std::exp(x))},
         {"expm1(x)", MATH_OF(std::expm1(x))},
         {"cosh(x)", MATH_OF(std::cosh(x))},
         {"cos(x)", MATH_OF(std::cos(x))},
         {"cospi(x)", MATH_OF(cospi(x))},
         {"pow(x, y)", MATH_OF(std::pow(x, y))},
         {"lgamma(x)", MATH_OF(std::lgamma(x))}},
        {{GetParam(), {infinity, infinity, -infinity, -infinity, 0.0L, -0.0L, 0.0L, -0.0L}},
         {GetParam(), {infinity, -infinity, -infinity, 1, 0.0L, -0.0L, -1, -infinity}}});
}

TEST_P(Math, RoundingAndDecompositionAreExact) {
  const auto fract = MATH_OF(x == 0 || std::isinf(x) ? std::copysign(0.0L, x)
                             : std::isnan(x)         ? x
                                                     : std::fmin(x - std::floor(x), 1 - GetParam().ulp(0.5L)));
  check({{"fabs(x)", MATH_OF(std::fabs(x))},
         {"ceil(x)", MATH_OF(std::ceil(x))},
         {"floor(x)", MATH_OF(std::floor(x))},
         {"trunc(x)", MATH_OF(std::trunc(x))},
         {"rint(x)", MATH_OF(std::nearbyint(x))},
         {"round(x)", MATH_OF(std::round(x))},
         {"logb(x)", MATH_OF(std::logb(x))},
         {"sign(x)", MATH_OF(std::isnan(x) ? 0 : std::copysign(x == 0 ? 0.0L : 1.0L, x))},
         {"fract(x, &t)", fract},
         {"fract(x, &t), t", MATH_OF(std::floor(x))},
         {"modf(x, &t)", MATH_OF(std::modf(x, &y))},
         {"modf(x, &t), t", MATH_OF(std::trunc(x))},
         {"frexp(x, &n)", MATH_OF(is_finite_nonzero(x) ? std::ldexp(x, -1 - std::ilogb(x)) : x)}},
        one_column());
  check({{"ilogb(x)", MATH_OF(exponent_of(x))},
         {"frexp(x, &n), n", MATH_OF(is_finite_nonzero(x) ? std::ilogb(x) + 1 : 0)},
         {"lgamma_r(x, &n), n", MATH_OF(gamma_sign(x))}},
        one_column(), int_type);
}

TEST_P(Math, RemaindersAreExactForAnyQuotient) {
  check({{"fmod(x, y)", MATH_OF(std::fmod(x, y))},
         {"remainder(x, y)", MATH_OF(std::remainder(x, y))},
         {"remquo(x, y, &n)", MATH_OF(std::remainder(x, y))}},
        two_columns());
  check({{"remquo(x, y, &n), n", MATH_OF(quotient_bits(x, y))}}, two_columns(), int_type);
}

TEST_P(Math, ChoicesBetweenTwoAreExact) {
  const auto next = MATH_OF(std::isunordered(x, y) || x == y ? (x == y ? y : not_a_number)
                            : std::isinf(x)                  ? std::copysign(GetParam().highest(), x)
                            : y > x ? GetParam().rounded(x + GetParam().ulp(x) / 4, Rounding::up)
                                    : GetParam().rounded(x - GetParam().ulp(x) / 4, Rounding::down));
  // Adding zero hides which of two zeros was chosen.
  check({{"fmin(x, y) + 0", MATH_OF(std::fmin(x, y) + 0.0L)},
         {"fmax(x, y) + 0", MATH_OF(std::fmax(x, y) + 0.0L)},
         {"maxmag(x, y) + 0", MATH_OF((std::fabs(x) > std::fabs(y)   ? x
                                       : std::fabs(y) > std::fabs(x) ? y
                                                                     : std::fmax(x, y)) +
                                      0.0L)},
         {"minmag(x, y) + 0", MATH_OF((std::fabs(x) < std::fabs(y)   ? x
                                       : std::fabs(y) < std::fabs(x) ? y
                                                                     : std::fmin(x, y)) +
                                      0.0L)},
         {"clamp(x, (T)-1, (T)2)", MATH_OF(std::fmin(std::fmax(x, -1.0L), 2.0L))},
         {"step(x, y)", MATH_OF(y < x ? 0 : 1)},
         {"copysign(x, y)", MATH_OF(std::copysign(x, y))},
         {"fdim(x, y)", MATH_OF(std::fdim(x, y)), 0.5, 0.5},
         {"nextafter(x, y)", next}},
        two_columns());
}

TEST_P(Math, FmaRoundsOnce) {
  const Type& type = GetParam();
  const Number epsilon = type.ulp(1);
  // The second product is a midpoint, which only the tiny addend decides.
  const std::vector<Column> columns = {
      {type, {1 + epsilon, 1536}}, {type, {1 - epsilon, 1 + epsilon}}, {type, {-1, -type.ulp(0)}}};
  expect_same("fma", evaluate(*this, {{type, "fma(x, y, z)"}}, columns)[0], {-epsilon * epsilon, 1536 + 1024 * epsilon},
              columns);
}

TEST_P(Math, TestsGiveOneForScalarsAndAllBitsInVectors) {
  check({{"isequal(x, y)", MATH_OF(x == y)},
         {"isnotequal(x, y)", MATH_OF(x != y)},
         {"isgreater(x, y)", MATH_OF(x > y)},
         {"isgreaterequal(x, y)", MATH_OF(x >= y)},
         {"isless(x, y)", MATH_OF(x < y)},
         {"islessequal(x, y)", MATH_OF(x <= y)},
         {"islessgreater(x, y)", MATH_OF(std::islessgreater(x, y))},
         {"isordered(x, y)", MATH_OF(!std::isunordered(x, y))},
         {"isunordered(x, y)", MATH_OF(std::isunordered(x, y))},
         {"isfinite(x)", MATH_OF(std::isfinite(x))},
         {"isinf(x)", MATH_OF(std::isinf(x))},
         {"isnan(x)", MATH_OF(std::isnan(x))},
         {"isnormal(x)",
          MATH_OF(std::isfinite(x) && std::fabs(x) >= std::ldexp(GetParam().ulp(0), GetParam().precision - 1))},
         {"signbit(x)", MATH_OF(std::signbit(x))},
         {"isless((T3)(y, x, x), (T3)y).s1", MATH_OF(x < y ? -1 : 0)},
         {"signbit((T2)(x, y)).s1", MATH_OF(std::signbit(y) ? -1 : 0)}},
        two_columns(), int_type);
}

TEST_P(Math, VectorFormsWorkOnEachElement) {
  check({{"fmod((T3)(y, y, x), (T3)(x, x, y)).z", MATH_OF(std::fmod(x, y))},
         {"fmax((T4)(1, x, 2, 3), y).y + 0", MATH_OF(std::fmax(x, y) + 0.0L)},
         {"step(x, (T8)y).s7", MATH_OF(y < x ? 0 : 1)},
         {"({ T3 whole; modf((T3)(x, x, y), &whole); whole.z; })", MATH_OF(std::trunc(y))},
         {"({ int2 bits; remquo((T2)(y, x), (T2)(x, y), &bits); bits.y; })", MATH_OF(quotient_bits(x, y))}},
        two_columns());
}

TEST_P(Math, LengthsSurviveOverflowAndUnderflow) {
  const auto direction = MATH_OF(std::isunordered(x, y) ? not_a_number
                                 : std::isinf(x)        ? std::copysign(std::isinf(y) ? std::sqrt(0.5L) : 1, x)
                                 : x == 0               ? x
                                                        : x / std::hypot(x, y));
  check({{"length((T2)(x, y))", MATH_OF(std::sqrt(x * x + y * y)), 3, 1},
         {"length((T4)(x, y, y, x))", MATH_OF(std::sqrt(2 * (x * x + y * y))), 4, 2},
         {"distance((T3)(x, 1, 0), (T3)(0, 1, y))", MATH_OF(std::sqrt(x * x + y * y)), 4, 2},
         {"normalize((T3)(0, x, y)).y", direction, 5, 4},
         {"normalize(x)", MATH_OF(x == 0 || std::isnan(x) ? x : std::copysign(1.0L, x))}},
        two_columns());
}

TEST_P(Math, ProductsAndBlendsOfSmallIntegersAreExact) {
  check({{"dot((T4)(x, y, 2, 3), (T4)(y, 5, x, 7))", MATH_OF(x * y + 5 * y + 2 * x + 21)},
         {"cross((T3)(1, x, y), (T3)(2, 3, 5)).x", MATH_OF(5 * x - 3 * y)},
         {"cross((T4)(1, x, y, 9), (T4)(2, 3, 5, 9)).y", MATH_OF(2 * y - 5)},
         {"cross((T4)(1, x, y, 9), (T4)(2, 3, 5, 9)).w", MATH_OF(0)},
         {"mad(x, y, x)", MATH_OF(x * y + x)},
         {"mix(x, y, (T)0.25f)", MATH_OF(x + (y - x) / 4)},
         {"smoothstep((T)0, (T)4, x)", MATH_OF(x <= 0   ? 0
                                               : x >= 4 ? 1
                                                        : x * x / 16 * (3 - x / 2))}},
        {{GetParam(), {1, 2, -3, 7}}, {GetParam(), {4, -6, 9, 11}}});
}

class QuickMath : public Math {};
INSTANTIATE_TEST_SUITE_P(Builtins, QuickMath, testing::Values(float_type), name_of_type);

// Far tighter than the specification, because programs count on what GPUs deliver.
TEST_P(QuickMath, IsNearlyAsAccurateAsTheFullForms) {
  for (const std::string prefix : {"native_", "half_"}) {
    std::vector<Function> functions = {
        {"sin(x)", MATH_OF(std::sin(x)), 4},     {"cos(x)", MATH_OF(std::cos(x)), 4},
        {"tan(x)", MATH_OF(std::tan(x)), 5},     {"exp(x)", MATH_OF(std::exp(x)), 4},
        {"exp2(x)", MATH_OF(std::exp2(x)), 4},   {"exp10(x)", MATH_OF(::exp10l(x)), 4},
        {"log(x)", MATH_OF(std::log(x)), 4},     {"log2(x)", MATH_OF(std::log2(x)), 4},
        {"log10(x)", MATH_OF(std::log10(x)), 6}, {"sqrt(x)", MATH_OF(std::sqrt(x)), 1},
        {"recip(x)", MATH_OF(1 / x), 1},         {"rsqrt(x)", MATH_OF(1 / std::sqrt(x)), 2},
        {"divide(x, y)", MATH_OF(x / y), 1},     {"powr(x, y)", MATH_OF(powr(x, y)), 512},
    };
    std::vector<std::string> names(functions.size(), prefix);
    for (std::size_t index = 0; index < functions.size(); ++index) {
      functions[index].expression = names[index].append(functions[index].expression).c_str();
    }
    check(functions, two_columns());
  }
}

}  // namespace
}  // namespace simtest
