// The fields of a sampler, with the values of OpenCL C's CLK_ constants.
#pragma once

#include <cstdint>

namespace clmimic::sim {

enum class Addressing : std::uint8_t { none = 0, clamp_to_edge = 2, clamp = 4, repeat = 6, mirrored_repeat = 8 };

struct SamplerFields {
  static constexpr std::uint32_t normalized_bit = 0x01;
  static constexpr std::uint32_t addressing_bits = 0x0e;
  static constexpr std::uint32_t nearest_bit = 0x10;
  static constexpr std::uint32_t linear_bit = 0x20;

  bool is_normalized = false;
  Addressing addressing = Addressing::none;
  bool is_linear = false;
  // As in TextureUnit.
  std::uint8_t weight_bits = 0;
};

}  // namespace clmimic::sim
