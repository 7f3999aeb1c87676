// Arithmetic on sizes that a program chose, and moving the bytes of regions.
#pragma once

#include <optional>
#include <string_view>

#include "icd/region.hpp"

namespace clmimic::sim {

// A size that overflows becomes the greatest, which every check of a range then refuses.
inline Word saturated_sum(Word left, Word right) {
  Word sum = 0;
  return __builtin_add_overflow(left, right, &sum) ? UINT64_MAX : sum;
}

inline Word saturated_product(Word left, Word right) {
  Word product = 0;
  return __builtin_mul_overflow(left, right, &product) ? UINT64_MAX : product;
}

// Region::end, saturated.
Word saturated_end(const Region& region);

// A region of the same shape with no gaps.
inline Region packed(const Region& region, Word start) {
  return {start, region.row_size, region.rows, region.slices, region.row_size, region.row_size * region.rows};
}

// Regions whose rows only interleave share none.
std::optional<Word> first_shared_byte(const Region& left, const Region& right);
inline bool share_bytes(const Region& left, const Region& right) { return first_shared_byte(left, right).has_value(); }

// These regions start at addresses in the host's memory. The two of a copy have one shape, and any pitches.
void copy_region(const Region& from, const Region& to);
// A copy that writes no page in which the two are the same, since the target may be a table of constants.
void update_region(const Region& from, const Region& to);
// Each row starts with the pattern, and may end within one.
void fill_region(const Region& region, std::string_view pattern);

}  // namespace clmimic::sim
