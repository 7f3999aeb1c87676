// How a driver's printf departs from the specification. sim/vendor/mechanisms/arithmetic.def explains each member.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace clmimic::sim {

// What one launch can print, whatever a profile claims.
constexpr std::uint64_t max_printed_bytes = 16U << 20U;

struct PrintfStyle {
  // These have the order of the profile's choices.
  enum class Result : std::uint8_t { zero, arguments, characters };
  enum class Invalid : std::uint8_t { fails, printed_as_is, left_out };

  Result result = Result::zero;
  std::span<const std::string> refuses = {};
  Invalid invalid_conversion = Invalid::fails;
  std::string_view failure_text = {};
  std::string_view vector_failure_text = {};
  std::string_view null_pointer = {};
  bool shows_sign_of_nan = true;
  bool drops_text_before_vectors = false;
  // How many neighbouring work-items print in turns.
  std::uint32_t interleaved_items = 1;
  bool interleaves_characters = false;
};

}  // namespace clmimic::sim
