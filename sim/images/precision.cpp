#include "sim/images/precision.hpp"

#include <algorithm>
#include <cmath>

#include "sim/engine/half.hpp"
#include "sim/program/lanes.hpp"

namespace clmimic::sim {
namespace {

template <typename Function>
void map_floats(const std::uint32_t* given, std::uint32_t* results, Function function) {
  std::transform(given, given + chunk_lanes, results, [&](std::uint32_t bits) {
    return std::bit_cast<std::uint32_t>(function(std::bit_cast<float>(bits)));
  });
}

// The magnitude is cut to fixed point, and a tie then goes towards zero.
float coarsely_normalized(float value, double largest_code, double steps) {
  const double cut = std::floor(std::min(std::abs(value), 1.0F) * steps) / steps;
  return std::copysign(static_cast<float>(std::ceil(cut * largest_code - 0.5) / largest_code), value);
}

float half_towards_zero(float value) {
  const std::uint32_t nearest = half_from_float(value);
  return float_from_half(std::abs(float_from_half(nearest)) > std::abs(value) ? nearest - 1 : nearest);
}

}  // namespace

bool round_for_write(const TextureUnit& unit, const Channel& channel, const std::uint32_t* given,
                     std::uint32_t* rounded) {
  if (channel.encoding == Encoding::half && unit.rounds_halves_to_zero) {
    map_floats(given, rounded, half_towards_zero);
    return true;
  }
  if ((channel.encoding == Encoding::unorm || channel.encoding == Encoding::snorm) && unit.extra_write_bits != 0) {
    const int bits = channel.encoding == Encoding::snorm ? channel.bits - 1 : channel.bits;
    const double largest_code = std::ldexp(1.0, bits) - 1;
    const double steps = std::ldexp(1.0, bits + unit.extra_write_bits);
    map_floats(given, rounded, [=](float value) { return coarsely_normalized(value, largest_code, steps); });
    return true;
  }
  return false;
}

void round_filtered(unsigned bits, std::uint32_t* values) {
  const double largest = std::ldexp(1.0, static_cast<int>(bits)) - 1;
  // The filter's own sum may be a float's last place short of a tie.
  constexpr double slack = 1 + 0x1p-23;
  map_floats(values, values,
             [=](float value) { return static_cast<float>(std::floor(value * slack * largest + 0.5) / largest); });
}

}  // namespace clmimic::sim
