// A shadow has a bit for each bit of a value or of memory, which is one where that was never set.
//
// A byte that has only been copied as part of a structure or an array may be padding, and has a shadow of all ones.
// Once the program computes with it, or moves it as a number, it is "spoilt", and only then is the host's reading it a
// mistake. One bit of each byte's shadow is given up to tell the two apart.
#pragma once

#include <cstdint>

namespace clmimic::sim {

constexpr std::uint8_t unset_byte = 0xff;
constexpr std::uint64_t spoilt_bits = 0xbfbf'bfbf'bfbf'bfbfU;

// Not zero if some byte is neither all zeros nor all ones. So it does not matter whether the shadow is inverted.
template <typename Word>
constexpr Word spoilt_part(Word shadow) {
  return (shadow ^ shadow >> 1U) & static_cast<Word>(0x7f7f'7f7f'7f7f'7f7fU);
}

// With this added, an allocation's number is that of its shadow.
constexpr std::uint32_t shadow_allocation_bit = 1U << 31U;

}  // namespace clmimic::sim
