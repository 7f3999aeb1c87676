// IEEE half precision, held as bits. Written without branches, so that loops over lanes vectorise.
#pragma once

#include <bit>
#include <cstdint>

namespace clmimic::sim {

// Reads the low sixteen bits.
[[gnu::always_inline]] inline float float_from_half(std::uint32_t bits) {
  const std::uint32_t magnitude = bits & 0x7fffU;
  const std::uint32_t normal = (magnitude << 13U) + 0x38000000U;
  const std::uint32_t special = (magnitude << 13U) | 0x7f800000U;
  const auto denormal = std::bit_cast<std::uint32_t>(static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F);
  const std::uint32_t finite = magnitude < 0x400U ? denormal : normal;
  return std::bit_cast<float>((magnitude >= 0x7c00U ? special : finite) | (bits & 0x8000U) << 16U);
}

// Rounds to nearest even.
[[gnu::always_inline]] inline std::uint32_t half_from_float(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t magnitude = bits & 0x7fffffffU;
  const std::uint32_t normal = (magnitude - 0x38000000U + 0xfffU + (magnitude >> 13U & 1U)) >> 13U;
  // A float's last place at one half is a half's smallest denormal, so the addition does the rounding.
  const std::uint32_t denormal = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3f000000U;
  const std::uint32_t special = magnitude > 0x7f800000U ? 0x7e00U | (magnitude >> 13U & 0x3ffU) : 0x7c00U;
  const std::uint32_t finite = magnitude < 0x38800000U ? denormal : normal;
  return (magnitude >= 0x47800000U ? special : finite) | (bits >> 16U & 0x8000U);
}

// Goes through a float that is rounded to odd, which keeps enough for the second rounding to be right.
[[gnu::always_inline]] inline std::uint32_t half_from_float(double value) {
  constexpr std::uint64_t dropped = (std::uint64_t{1} << 29U) - 1;
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const std::uint64_t odd = (bits | ((bits & dropped) + dropped)) & ~dropped;
  return half_from_float(static_cast<float>(std::bit_cast<double>(odd)));
}

}  // namespace clmimic::sim
