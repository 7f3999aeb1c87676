// convert_* between all types in all modes, and the vload and vstore functions.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/sim/builtins/numbers.hpp"

namespace simtest {
namespace {

struct Mode {
  const char* suffix;
  Rounding rounding;
};

std::array<Mode, 5> modes_for(const Type& destination) {
  return {{{"", destination.is_floating() ? Rounding::nearest_even : Rounding::to_zero},
           {"_rte", Rounding::nearest_even},
           {"_rtz", Rounding::to_zero},
           {"_rtp", Rounding::up},
           {"_rtn", Rounding::down}}};
}

// With the values on each side of every destination's limits.
std::vector<Column> values_of(const Type& source) {
  std::vector<Column> columns = sample_columns({source}, 300);
  for (const Type& destination : all_types) {
    for (const Number limit : {destination.lowest(), destination.highest()}) {
      for (const Number offset : {-16.0L, -1.0L, -0.5L, 0.0L, 0.5L, 1.0L, 15.0L, 16.0L}) {
        const Number value = std::clamp(limit + offset, source.lowest(), source.highest());
        columns[0].values.push_back(source.is_floating() ? source.rounded(value) : std::trunc(value) + 0.0L);
      }
    }
  }
  return columns;
}

Number saturated(Number value, const Type& destination, Rounding rounding) {
  const Number whole = std::isnan(value) ? 0 : round_to_integer(value, rounding);
  return std::clamp(whole, destination.lowest(), destination.highest()) + 0.0L;
}

class Conversions : public TypedTest {
 protected:
  template <typename Reference>
  void add(const Type& destination, const std::string& text, Reference reference) {
    expressions_.push_back({destination, text});
    std::ranges::transform(columns_[0].values, std::back_inserter(expected_.emplace_back()), reference);
  }

  void check() const {
    const std::vector<Numbers> results = evaluate(*this, expressions_, columns_);
    for (std::size_t index = 0; index < results.size(); ++index) {
      expect_same(expressions_[index].text, results[index], expected_[index], columns_);
    }
  }

 private:
  std::vector<Column> columns_ = values_of(GetParam());
  std::vector<Expression> expressions_;
  std::vector<Numbers> expected_;
};

INSTANTIATE_TEST_SUITE_P(Builtins, Conversions, testing::ValuesIn(all_types), name_of_type);

TEST_P(Conversions, ToFloatingPointRoundInEachMode) {
  for (const Type& destination : floating_types) {
    const std::string name = std::string("convert_") + destination.name;
    for (const Mode& mode : modes_for(destination)) {
      const auto reference = [&](Number x) { return destination.rounded(x, mode.rounding); };
      add(destination, name + mode.suffix + "(x)", reference);
      add(destination, name + "3" + mode.suffix + "((T3)(0, 1, x)).z", reference);
    }
  }
  check();
}

TEST_P(Conversions, ToIntegersRoundAndSaturate) {
  const Type& source = GetParam();
  for (const Type& destination : integer_types) {
    const std::string name = std::string("convert_") + destination.name;
    for (const Mode& mode : modes_for(destination)) {
      add(destination, name + "_sat" + mode.suffix + "(x)",
          [&](Number x) { return saturated(x, destination, mode.rounding); });
      // Without saturation an integer wraps, and a floating-point value must be in range.
      if (source.is_floating()) {
        add(destination, name + mode.suffix + "(clamp(x, (T)0, (T)127))",
            [&](Number x) { return saturated(std::fmin(std::fmax(x, 0.0L), 127.0L), destination, mode.rounding); });
      }
    }
    if (!source.is_floating()) {
      add(destination, name + "2((T2)(0, x)).y", [&](Number x) { return destination.decode(source.encode(x)); });
    }
  }
  check();
}

class HalfStores : public Conversions {};
INSTANTIATE_TEST_SUITE_P(Builtins, HalfStores, testing::Values(float_type, double_type), name_of_type);

TEST_P(HalfStores, RoundInEachMode) {
  for (const Mode& mode : modes_for(half_type)) {
    const auto reference = [&](Number x) { return half_type.rounded(x, mode.rounding); };
    const std::string suffix = mode.suffix;
    add(float_type, "vstore_half" + suffix + "(x, 1, (half*)&n), vload_half(1, (half*)&n)", reference);
    add(float_type, "vstorea_half2" + suffix + "((T2)(x, 0), 0, (half*)&n), vloada_half2(0, (half*)&n).x", reference);
  }
  check();
}

using VectorAccess = SimulatorTest;

// The buffers end with the last element that each access may touch.
TEST_F(VectorAccess, TouchesOnlyItsOwnElements) {
  const Kernel copy = kernel(R"(
    kernel void copy(constant short* in, global short* out) {
      vstore3(vload3(1, in + 11), 2, out + 1);
      vstore2(vload16(0, in + 1).s0f, 0, out + 1);
    })",
                             "copy");
  std::vector<cl_short> numbers(17);
  std::iota(numbers.begin(), numbers.end(), 0);
  const Mem input = buffer_of(numbers);
  const Mem output = buffer_of(std::vector<cl_short>(10, -1));
  set_arguments(copy, input, output);
  launch(copy, {1});
  EXPECT_EQ(read<cl_short>(output), (std::vector<cl_short>{-1, 1, 16, -1, -1, -1, -1, 14, 15, 16}));
}

TEST_F(VectorAccess, OnlyTheAlignedFormOfThreeHalvesStepsByFour) {
  const Kernel copy = kernel(R"(
    kernel void copy(global const half* in, global half* out) {
      vstore_half3(vloada_half3(1, in), 0, out);
      vstorea_half3(vload_half3(1, in), 1, out);
    })",
                             "copy");
  const Mem input = buffer_of(std::vector<cl_half>{10, 11, 12, 13, 14, 15, 16});
  const Mem output = buffer_of(std::vector<cl_half>(7, 0));
  set_arguments(copy, input, output);
  launch(copy, {1});
  EXPECT_EQ(read<cl_half>(output), (std::vector<cl_half>{14, 15, 16, 0, 13, 14, 15}));
}

}  // namespace
}  // namespace simtest
