// Compiled once for each instruction set, with CLMIMIC_DIGEST_FUNCTION naming the result.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "icd/digest.hpp"

namespace clmimic {

Digest CLMIMIC_DIGEST_FUNCTION(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

}  // namespace clmimic
