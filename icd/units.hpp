// Units of memory.
#pragma once

#include <cstdint>

namespace clmimic {

constexpr std::uint64_t kibibyte = 1024;
constexpr std::uint64_t mebibyte = 1024 * kibibyte;

}  // namespace clmimic
