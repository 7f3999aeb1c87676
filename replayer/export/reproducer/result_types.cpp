#include "replayer/export/reproducer/result_types.hpp"

#include <fmt/format.h>

#include "replayer/export/reproducer/c_text.hpp"

namespace clmimic::exporting {
namespace {

using values::Kind;

std::string_view kind_text(Kind kind) {
  switch (kind) {
    case Kind::signed_integer:
    case Kind::signed_normalized:
      return "SIGNED";
    case Kind::unsigned_integer:
    case Kind::unsigned_normalized:
      return "UNSIGNED";
    case Kind::floating:
      return "FLOATING";
    default:
      return "UNKNOWN";
  }
}

}  // namespace

const std::string& ResultTypes::name_of(const values::Type& type) {
  if (std::exchange(last_type_, type) == type) {
    return last_name_;
  }
  const auto [entry, is_new] = names_by_initializer_.try_emplace(initializer_of(*type));
  if (is_new && !entry->first.empty()) {
    const std::string stem = type->is_known() ? identifier_text(type->name) : "unknown";
    const int use = ++uses_of_name_[stem];
    entry->second = fmt::format("type{}_{}", use == 1 ? "" : std::to_string(use), stem);
    definitions_ += laid_out(fmt::format("static const Type {} = {};", entry->second, entry->first), 0);
  }
  return last_name_ = entry->second;
}

std::string ResultTypes::initializer_of(const values::ElementType& type) const {
  std::vector<std::string> members;
  for (const values::Member& member : type.members) {
    if (member.scalar.kind != Kind::address) {
      members.push_back(initializer_of(member));
    }
  }
  if (members.empty()) {
    return {};
  }
  return fmt::format("{{{}, {}, {}, (const Member[]){{{}{}}}}}",
                     string_literal(type.is_known() ? type.name : "32-bit words"), type.size, members.size(),
                     members.size() == 1 && members[0].size() < 50 ? "" : "\n    ", fmt::join(members, ",\n    "));
}

std::string ResultTypes::initializer_of(const values::Member& member) const {
  const values::Scalar scalar = member.scalar;
  std::string text = "{";
  if (!member.name.empty()) {
    text += fmt::format(".name = {}, .offset = {}, ", string_literal(member.name), member.offset);
  } else if (member.offset != 0) {
    text += fmt::format(".offset = {}, ", member.offset);
  }
  text += fmt::format(".kind = {}, .size = {}, .count = {}", kind_text(scalar.kind), scalar.size, member.count);
  if (scalar.bits != 0) {
    text += fmt::format(", .shift = {}, .bits = {}", scalar.shift, scalar.bits);
  }
  if (tolerance_.is_exact()) {
    return text + "}";
  }
  if (scalar.kind == Kind::floating || (scalar.kind == Kind::unknown && tolerance_.relative)) {
    text += fmt::format(", .relative = {:g}, .absolute = {:g}", tolerance_.relative_for(scalar.size),
                        tolerance_.absolute_for(scalar.size));
  } else if (scalar.kind == Kind::signed_normalized || scalar.kind == Kind::unsigned_normalized) {
    text += ", .absolute = 1";
  }
  return text + "}";
}

}  // namespace clmimic::exporting
