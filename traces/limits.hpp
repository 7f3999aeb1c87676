// What a trace may ask of its reader. docs/untrusted-traces.md has the table. Each is far beyond any real program.
#pragma once

#include <cstdint>
#include <string_view>

#include "icd/report.hpp"

namespace clmimic::limits {

constexpr std::uint64_t mebibyte = 1U << 20U;
constexpr std::uint64_t gibibyte = 1U << 30U;

constexpr std::uint64_t processes = 1U << 16U;
constexpr std::uint64_t fork_depth = 64;
constexpr std::uint64_t note_bytes = 1U << 16U;
constexpr std::uint64_t name_bytes = 1U << 16U;
constexpr std::uint64_t platforms_or_devices = 256;

constexpr std::uint64_t data_bytes = 64 * gibibyte;
constexpr std::uint64_t source_bytes = 64 * mebibyte;
constexpr std::uint64_t binary_bytes = gibibyte;

// Of a command that only reads traces.
constexpr std::uint64_t reader_memory = 4 * gibibyte;

// No process has more addresses, and sums of such sizes can't overflow.
constexpr std::uint64_t extent_bytes = std::uint64_t{1} << 48U;
// Of a rectangle with gaps between them.
constexpr std::uint64_t rows = 1U << 22U;
constexpr std::uint64_t kernel_arguments = 4096;
// A sub-buffer of a buffer, a sub-device of a sub-device.
constexpr std::uint64_t nesting = 16;

// How much of something a trace may ask for in all. It grows with the file, so that a small one is always cheap.
struct Allowance {
  std::uint64_t for_any_file;
  std::uint64_t for_each_byte;

  [[nodiscard]] constexpr std::uint64_t for_file(std::uint64_t size) const {
    return for_any_file + for_each_byte * size;
  }
};

constexpr Allowance record_bytes{128 * mebibyte, 2048};
constexpr Allowance inherited_bytes{gibibyte, 2048};
// Sources, headers and binaries, counted at each call that reads them.
constexpr Allowance code_bytes{256 * mebibyte, 2048};
// The objects that calls must look through, such as the open maps at an unmap.
constexpr Allowance searches{std::uint64_t{1} << 30U, 16384};

// Throws a Failure if `amount` is past `limit`. `what` is a plural, as in "bytes in one source".
inline void require(std::uint64_t amount, std::uint64_t limit, std::string_view what) {
  if (amount > limit) [[unlikely]] {
    throw Failure(fmt::format("the trace is past a limit: it has {} {}, where {} are allowed",
                              fmt::group_digits(amount), what, fmt::group_digits(limit)));
  }
}

}  // namespace clmimic::limits
