#include "replayer/values/structure_builder.hpp"

#include <fmt/format.h>

namespace clmimic::values {
namespace {

// A comparison holds a whole group of elements at once.
constexpr Word max_size = 32U << 10U;
constexpr std::size_t max_members = 1024;
constexpr std::size_t max_member_name_length = 200;

Word round_up(Word size, Word alignment) { return (size + alignment - 1) / alignment * alignment; }

}  // namespace

const Type& address_type() {
  static const Type type = std::make_shared<ElementType>("pointer", sizeof(Word), sizeof(Word),
                                                         std::vector<Member>{{"", 0, {Kind::address, 8}}});
  return type;
}

bool StructureBuilder::add(std::string_view name, const Type& type, Word count) {
  if (!type || count == 0 || count > max_size / type->size) {
    return false;
  }
  const Word start = round_up(structure_.size, type->alignment);
  structure_.size = start + count * type->size;
  structure_.alignment = std::max(structure_.alignment, type->alignment);

  const std::string path = name.empty() ? "" : fmt::format(".{}", name.substr(0, max_member_name_length));
  if (const Member& only = type->members.front(); only.name.empty() && only.count == 1) {
    structure_.members.push_back({path, start, only.scalar, count});
  } else {
    for (Word index = 0; index < count && members() <= max_members; ++index) {
      const std::string prefix = count == 1 ? path : fmt::format("{}[{}]", path, index);
      for (const Member& inner : type->members) {
        structure_.members.push_back({(prefix + inner.name).substr(0, max_member_name_length),
                                      start + index * type->size + inner.offset, inner.scalar, inner.count});
      }
    }
  }
  return structure_.size <= max_size && members() <= max_members;
}

Type StructureBuilder::finish() {
  structure_.size = round_up(structure_.size, structure_.alignment);
  return structure_.members.empty() ? nullptr : std::make_shared<ElementType>(std::move(structure_));
}

}  // namespace clmimic::values
