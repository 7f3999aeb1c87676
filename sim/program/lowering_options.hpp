// What, apart from the program, decides the code that a kernel is lowered to.
#pragma once

#include <compare>
#include <cstdint>

#include "sim/program/arithmetic_style.hpp"

namespace clmimic::sim {

struct LoweringOptions {
  // The size of a sub-group: a power of two, at most 64.
  std::uint32_t wave_width = 16;
  // Whether `mad` and a contracted `a * b + c` round once.
  bool fuses_multiply_add = true;
  // Whether global ids may reach 2^31. Ids are quicker to compute, and to index with, when they can't.
  bool has_wide_ids = false;
  ArithmeticStyle arithmetic = {};
  // For the checks that need them. The engine's memory is sequentially consistent, and its division has no faults.
  bool keeps_fences = false;
  bool checks_divisors = false;
  // Whether a variable starts with an input of the kind `unset`, which no pass can take for anything else.
  bool marks_unset_values = false;

  auto operator<=>(const LoweringOptions&) const = default;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(wave_width, fuses_multiply_add, has_wide_ids, arithmetic, keeps_fences, checks_divisors,
            marks_unset_values);
  }
};

}  // namespace clmimic::sim
