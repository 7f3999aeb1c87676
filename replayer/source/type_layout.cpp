#include "replayer/source/type_layout.hpp"

#include <algorithm>

namespace clmimic {
namespace {

// Nested arrays multiply both. To leave a hole out is always safe.
constexpr std::size_t max_holes = 256;
constexpr std::size_t max_size = std::size_t{1} << 30;

void add_hole(TypeLayout& layout, std::size_t offset, std::size_t length) {
  if (!layout.holes.empty() && layout.holes.back().first + layout.holes.back().second == offset) {
    layout.holes.back().second += length;
  } else if (length > 0 && layout.holes.size() < max_holes) {
    layout.holes.emplace_back(offset, length);
  }
}

void add_holes_of(TypeLayout& layout, const TypeLayout& part, std::size_t part_offset) {
  for (const auto& [offset, length] : part.holes) {
    add_hole(layout, part_offset + offset, length);
  }
}

void pad_to(TypeLayout& layout, std::size_t alignment) {
  const std::size_t length = (alignment - layout.size % alignment) % alignment;
  add_hole(layout, layout.size, length);
  layout.size += length;
}

}  // namespace

TypeLayout layout_of(const ArithmeticType& type) {
  TypeLayout layout;
  layout.scalar_size = type.scalar_size;
  layout.may_hold_pointers = type.fits_address;
  layout.size = type.scalar_size * (type.lanes == 3 ? 4 : type.lanes);
  layout.alignment = layout.size;
  if (type.lanes == 3) {
    add_hole(layout, 3 * type.scalar_size, type.scalar_size);
  }
  return layout;
}

TypeLayout array_layout(const TypeLayout& element, std::size_t count) {
  TypeLayout layout = without_offsets(element);
  if (count == 0 || element.size == 0 || count > max_size / element.size) {
    return layout;
  }
  layout.size = element.size * count;
  layout.alignment = element.alignment;
  for (std::size_t index = 0; index < count && !element.holes.empty() && layout.holes.size() < max_holes; ++index) {
    add_holes_of(layout, element, index * element.size);
  }
  return layout;
}

TypeLayout struct_layout(std::span<const TypeLayout> members) {
  TypeLayout layout;
  if (members.empty()) {
    return layout;
  }
  layout.may_hold_pointers = std::ranges::any_of(members, &TypeLayout::may_hold_pointers);
  layout.scalar_size = std::ranges::min_element(members, {}, &TypeLayout::scalar_size)->scalar_size;
  for (const TypeLayout& member : members) {
    if (member.size == 0 || layout.size > max_size) {
      return without_offsets(layout);
    }
    pad_to(layout, member.alignment);
    add_holes_of(layout, member, layout.size);
    layout.size += member.size;
    layout.alignment = std::max(layout.alignment, member.alignment);
  }
  pad_to(layout, layout.alignment);
  return layout;
}

TypeLayout without_offsets(const TypeLayout& layout) {
  TypeLayout result;
  result.scalar_size = layout.scalar_size;
  result.may_hold_pointers = layout.may_hold_pointers;
  return result;
}

TypeLayout common_layout(const TypeLayout& one, const TypeLayout& other) {
  if (one == other) {
    return one;
  }
  TypeLayout layout;
  layout.scalar_size = one.scalar_size == other.scalar_size ? one.scalar_size : 0;
  layout.may_hold_pointers = one.may_hold_pointers || other.may_hold_pointers;
  return layout;
}

}  // namespace clmimic
