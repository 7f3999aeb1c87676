// Content hashes: XXH3 with 128 bits.
#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

namespace clmimic {

struct Digest {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  auto operator<=>(const Digest&) const = default;
};

struct DigestHash {
  std::size_t operator()(const Digest& digest) const noexcept { return digest.low; }
};

Digest digest_of(std::string_view bytes);

// The low 32 bits of XXH3 with 64 bits.
std::uint32_t checksum_of(std::string_view bytes, std::uint32_t seed = 0);

}  // namespace clmimic
