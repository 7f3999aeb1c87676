// Where the channels of each image format lie in a pixel, and what their bits mean.
#pragma once

#include <CL/cl.h>

#include <array>
#include <cstdint>

namespace clmimic::sim {

enum class Encoding : std::uint8_t { single, half, unorm, snorm, srgb, signed_integer, unsigned_integer };

// A pixel is taken as little-endian words of 32 bits. No channel crosses from one into the next.
struct Channel {
  Encoding encoding = Encoding::single;
  std::uint8_t word = 0;
  std::uint8_t shift = 0;
  std::uint8_t bits = 0;
  // The component of a colour that is written to it: red, green, blue or alpha.
  std::uint8_t component = 0;

  [[nodiscard]] constexpr std::uint32_t all_ones() const { return ~0U >> (32U - bits); }
};

struct TexelFormat {
  // Sources that are not channels.
  static constexpr std::uint8_t zero = 4;
  static constexpr std::uint8_t one = 5;

  // 1, 2, 4, 8 or 16.
  std::uint8_t pixel_bytes = 0;
  std::uint8_t channel_count = 0;
  std::array<Channel, 4> channels{};
  // The channel that each component of a colour is read from.
  std::array<std::uint8_t, 4> sources{zero, zero, zero, one};

  [[nodiscard]] constexpr bool holds_integers() const {
    return channels[0].encoding == Encoding::signed_integer || channels[0].encoding == Encoding::unsigned_integer;
  }
};

// Null unless it is one of simulated_image_formats().
const TexelFormat* find_texel_format(const cl_image_format& format);

// The linear intensity of each of the 256 sRGB codes.
const std::array<float, 256>& srgb_intensities();

// The nearest code. NaN gives zero.
std::uint32_t srgb_code(float intensity);

}  // namespace clmimic::sim
