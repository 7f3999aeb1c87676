#include "sim/runtime/core/regions.hpp"

#include <cstring>

namespace clmimic::sim {
namespace {

void fill_run(char* run, Word length, std::string_view pattern) {
  if (pattern.find_first_not_of(pattern.front()) == std::string_view::npos) {
    std::memset(run, pattern.front(), length);
    return;
  }
  // The filled part doubles, until copying more at once would leave the nearest cache.
  constexpr Word enough = 8192;
  Word source = pattern.copy(run, length);
  for (Word done = source; done < length;) {
    const Word part = std::min(source, length - done);
    std::memcpy(run + done, run, part);
    done += part;
    source = source < enough ? done : source;
  }
}

// Whether they are in different columns of one grid, as tiles are. The first starts no later.
bool are_side_by_side(const Region& first, const Region& second) {
  const Word pitch = first.row_pitch;
  const auto is_in_grid = [&](const Region& region) {
    return region.row_pitch == pitch && (region.slices == 1 || region.slice_pitch % pitch == 0);
  };
  if (pitch == 0 || !is_in_grid(first) || !is_in_grid(second)) {
    return false;
  }
  const Word column = (second.start - first.start) % pitch;
  return column >= first.row_size && column + second.row_size <= pitch;
}

}  // namespace

Word saturated_end(const Region& region) {
  if (region.row_size == 0 || region.rows == 0 || region.slices == 0) {
    return region.start;
  }
  const Word last_row = saturated_sum(saturated_product(region.slices - 1, region.slice_pitch),
                                      saturated_product(region.rows - 1, region.row_pitch));
  return saturated_sum(saturated_sum(region.start, last_row), region.row_size);
}

std::optional<Word> first_shared_byte(const Region& left, const Region& right) {
  if (left.size() == 0 || right.size() == 0 || !left.overlaps(right)) {
    return std::nullopt;
  }
  if (left.is_contiguous() && right.is_contiguous()) {
    return std::max(left.start, right.start);
  }
  if (left.start < right.start ? are_side_by_side(left, right) : are_side_by_side(right, left)) {
    return std::nullopt;
  }
  Word left_row = 0;
  Word right_row = 0;
  while (left_row < left.rows * left.slices && right_row < right.rows * right.slices) {
    const Word left_start = left.row_start(left_row);
    const Word right_start = right.row_start(right_row);
    if (left_start + left.row_size <= right_start) {
      ++left_row;
    } else if (right_start + right.row_size <= left_start) {
      ++right_row;
    } else {
      return std::max(left_start, right_start);
    }
  }
  return std::nullopt;
}

// Two objects may be made over the same memory of the host's, so the regions may overlap whatever was checked.
void copy_region(const Region& from, const Region& to) {
  if (from.is_contiguous() && to.is_contiguous()) {
    std::memmove(from_word<void*>(to.start), from_word<const void*>(from.start), from.size());
    return;
  }
  for (Word slice = 0; slice < from.slices; ++slice) {
    for (Word row = 0; row < from.rows; ++row) {
      std::memmove(from_word<void*>(to.start + slice * to.slice_pitch + row * to.row_pitch),
                   from_word<const void*>(from.start + slice * from.slice_pitch + row * from.row_pitch), from.row_size);
    }
  }
}

void update_region(const Region& from, const Region& to) {
  constexpr Word page = 4096;
  to.for_each_run([&](Word start, Word packed_start, Word length) {
    from.for_each_run(packed_start, length, [&](Word source, Word packed_offset, Word left) {
      for (Word target = start + (packed_offset - packed_start); left != 0;) {
        const Word part = std::min(left, page - target % page);
        if (std::memcmp(from_word<const void*>(target), from_word<const void*>(source), part) != 0) {
          std::memcpy(from_word<void*>(target), from_word<const void*>(source), part);
        }
        source += part;
        target += part;
        left -= part;
      }
    });
  });
}

void fill_region(const Region& region, std::string_view pattern) {
  region.for_each_run(
      [&](Word address, Word /*packed*/, Word length) { fill_run(from_word<char*>(address), length, pattern); });
}

}  // namespace clmimic::sim
