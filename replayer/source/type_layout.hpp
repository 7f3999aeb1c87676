// How a type lies in memory, by OpenCL C's rules, as far as that is known. The default knows nothing.

#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "replayer/source/type_words.hpp"

namespace clmimic {

struct TypeLayout {
  std::size_t size = 0;  // If 0, the alignment and the holes are unknown too.
  std::size_t alignment = 0;
  std::vector<std::pair<std::size_t, std::size_t>> holes;  // (offset, length). Of very many, only the first.
  std::size_t scalar_size = 0;
  bool may_hold_pointers = true;

  bool operator==(const TypeLayout&) const = default;
};

TypeLayout layout_of(const ArithmeticType& type);

// A count of 0 is an unknown one.
TypeLayout array_layout(const TypeLayout& element, std::size_t count);

TypeLayout struct_layout(std::span<const TypeLayout> members);

TypeLayout without_offsets(const TypeLayout& layout);

// What holds for a type that may be either one.
TypeLayout common_layout(const TypeLayout& one, const TypeLayout& other);

}  // namespace clmimic
