// Rows of bytes with gaps between them: a rectangle in a buffer, an image or the host's memory.
#pragma once

#include <algorithm>
#include <span>

#include "icd/opencl.hpp"

namespace clmimic {

// A "packed" offset counts only the region's own bytes, and none of the gaps.
struct Region {
  Word start = 0;
  Word row_size = 0;
  Word rows = 1;
  Word slices = 1;
  Word row_pitch = 0;
  Word slice_pitch = 0;

  static Region linear(Word start, Word size) { return {start, size, 1, 1, size, size}; }

  static Region of(std::span<const char> bytes) { return linear(to_word(bytes.data()), bytes.size()); }

  [[nodiscard]] Word size() const { return row_size * rows * slices; }
  [[nodiscard]] Word end() const {
    return size() == 0 ? start : start + (slices - 1) * slice_pitch + (rows - 1) * row_pitch + row_size;
  }
  // Rows are counted through all the slices.
  [[nodiscard]] Word row_start(Word row) const { return start + row / rows * slice_pitch + row % rows * row_pitch; }
  [[nodiscard]] bool is_contiguous() const {
    return (rows == 1 || row_pitch == row_size) && (slices == 1 || slice_pitch == row_size * rows);
  }
  [[nodiscard]] bool overlaps(const Region& other) const { return start < other.end() && other.start < end(); }
  [[nodiscard]] Region moved_to(Word new_start) const {
    Region moved = *this;
    moved.start = new_start;
    return moved;
  }
  bool operator==(const Region&) const = default;

  // Calls visit(position, packed offset, length) for each unbroken run within a range of packed offsets.
  template <typename Visitor>
  void for_each_run(Word first, Word length, Visitor&& visit) const {
    if (length == 0) {
      return;
    }
    if (is_contiguous()) {
      visit(start + first, first, length);
      return;
    }
    for (Word offset = first; offset < first + length;) {
      const Word row = offset / row_size;
      const Word column = offset % row_size;
      const Word run = std::min(row_size - column, first + length - offset);
      visit(row_start(row) + column, offset, run);
      offset += run;
    }
  }

  template <typename Visitor>
  void for_each_run(Visitor&& visit) const {
    for_each_run(0, size(), visit);
  }
};

}  // namespace clmimic
