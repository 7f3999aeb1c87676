#include "icd/digest.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace clmimic {

#if defined(__x86_64__)
// Debian's static libxxhash has no run-time dispatch, and hashing sets the pace of large transfers.
Digest digest_with_avx2(std::string_view bytes);
Digest digest_with_avx512f(std::string_view bytes);
#endif

Digest digest_of(std::string_view bytes) {
#if defined(__x86_64__)
  if (bytes.size() > XXH3_MIDSIZE_MAX) {
    if (__builtin_cpu_supports("avx512f")) {
      return digest_with_avx512f(bytes);
    }
    if (__builtin_cpu_supports("avx2")) {
      return digest_with_avx2(bytes);
    }
  }
#endif
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

std::uint32_t checksum_of(std::string_view bytes, std::uint32_t seed) {
  return static_cast<std::uint32_t>(XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed));
}

}  // namespace clmimic
