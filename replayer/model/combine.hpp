#pragma once

#include <array>
#include <cstring>

#include "icd/digest.hpp"

namespace clmimic {

// One digest for several digests and numbers, in order.
template <typename... Parts>
Digest combine(const Parts&... parts) {
  static_assert((std::has_unique_object_representations_v<Parts> && ...), "padding would make equal values differ");
  std::array<char, (sizeof(Parts) + ...)> bytes;
  char* next = bytes.data();
  ((std::memcpy(next, &parts, sizeof(Parts)), next += sizeof(Parts)), ...);
  return digest_of({bytes.data(), bytes.size()});
}

}  // namespace clmimic
