#include "replayer/values/element_type.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "icd/bytes.hpp"
#include "icd/images.hpp"

namespace clmimic::values {
namespace {

constexpr auto scalars = std::to_array<std::pair<std::string_view, Scalar>>({
    {"char", {Kind::signed_integer, 1}},
    {"uchar", {Kind::unsigned_integer, 1}},
    {"short", {Kind::signed_integer, 2}},
    {"ushort", {Kind::unsigned_integer, 2}},
    {"int", {Kind::signed_integer, 4}},
    {"uint", {Kind::unsigned_integer, 4}},
    {"long", {Kind::signed_integer, 8}},
    {"ulong", {Kind::unsigned_integer, 8}},
    {"half", {Kind::floating, 2}},
    {"float", {Kind::floating, 4}},
    {"double", {Kind::floating, 8}},
});

Type vector_type(std::string_view stem, Scalar scalar, Word lanes, Word size) {
  return std::make_shared<ElementType>(lanes == 1 ? std::string(stem) : fmt::format("{}{}", stem, lanes), size, size,
                                       std::vector<Member>{{"", 0, scalar, lanes}});
}

Type packed_pixel_type(const std::string& name, std::uint8_t size, std::initializer_list<std::uint8_t> widths) {
  ElementType type{name, size, size, {}};
  std::uint8_t shift = 0;
  for (const std::uint8_t bits : widths) {
    type.members.push_back(
        {fmt::format(", bits {} to {}", shift, shift + bits - 1), 0, {Kind::unsigned_normalized, size, shift, bits}});
    shift += bits;
  }
  return std::make_shared<ElementType>(std::move(type));
}

float half_value(std::uint16_t bits) {
  const int exponent = bits >> 10U & 0x1f;
  const auto fraction = static_cast<float>(bits & 0x3ffU);
  float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 0x1f) {
    magnitude = fraction == 0 ? INFINITY : NAN;
  }
  return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

std::string member_text(const Member& member, std::string_view element) {
  constexpr Word max_shown = 16;
  std::vector<std::string> parts;
  parts.reserve(max_shown);
  for (Word index = 0; index < std::min(member.count, max_shown); ++index) {
    parts.push_back(scalar_text(member.scalar, element.substr(member.offset + index * member.scalar.size)));
  }
  return member.count == 1 ? parts.front()
                           : fmt::format("{{{}{}}}", fmt::join(parts, ", "), member.count > max_shown ? ", ..." : "");
}

}  // namespace

std::optional<Scalar> ElementType::common_scalar() const {
  const auto is_like_first = [&](const Member& member) { return member.scalar == members.front().scalar; };
  return !members.empty() && std::ranges::all_of(members, is_like_first) ? std::optional(members.front().scalar)
                                                                         : std::nullopt;
}

const Type& unknown_type() {
  static const Type type = vector_type("", {}, 1, 4);
  return type;
}

Type built_in_type(std::string_view name) {
  static const auto types = [] {
    std::map<std::string, Type, std::less<>> all;
    for (const auto& [stem, scalar] : scalars) {
      for (const Word lanes : {1, 2, 3, 4, 8, 16}) {
        const Type type = vector_type(stem, scalar, lanes, Word{scalar.size} * (lanes == 3 ? 4 : lanes));
        all.emplace(type->name, type);
      }
    }
    return all;
  }();
  const auto found = types.find(name);
  return found == types.end() ? nullptr : found->second;
}

Type pixel_type(const cl_image_format& format) {
  const Word size = pixel_size(format);
  const auto channels_of = [&](std::string_view stem, Scalar scalar) {
    return size < scalar.size ? unknown_type() : vector_type(stem, scalar, size / scalar.size, size);
  };
  const auto plain = [&](std::string_view stem) { return channels_of(stem, *built_in_type(stem)->common_scalar()); };
  switch (format.image_channel_data_type) {
    case CL_SNORM_INT8:
      return channels_of("normalised char", {Kind::signed_normalized, 1});
    case CL_SNORM_INT16:
      return channels_of("normalised short", {Kind::signed_normalized, 2});
    case CL_UNORM_INT8:
      return channels_of("normalised uchar", {Kind::unsigned_normalized, 1});
    case CL_UNORM_INT16:
      return channels_of("normalised ushort", {Kind::unsigned_normalized, 2});
    case CL_UNORM_SHORT_565:
      return packed_pixel_type("CL_UNORM_SHORT_565", 2, {5, 6, 5});
    case CL_UNORM_SHORT_555:
      return packed_pixel_type("CL_UNORM_SHORT_555", 2, {5, 5, 5});
    case CL_UNORM_INT_101010:
      return packed_pixel_type("CL_UNORM_INT_101010", 4, {10, 10, 10});
    case CL_UNORM_INT_101010_2:
      return packed_pixel_type("CL_UNORM_INT_101010_2", 4, {2, 10, 10, 10});
    case CL_SIGNED_INT8:
      return plain("char");
    case CL_SIGNED_INT16:
      return plain("short");
    case CL_SIGNED_INT32:
      return plain("int");
    case CL_UNSIGNED_INT8:
      return plain("uchar");
    case CL_UNSIGNED_INT16:
      return plain("ushort");
    case CL_UNSIGNED_INT32:
      return plain("uint");
    case CL_HALF_FLOAT:
      return plain("half");
    case CL_FLOAT:
      return plain("float");
    default:
      return unknown_type();
  }
}

long double number_in(Scalar scalar, std::string_view bytes) {
  if (scalar.kind == Kind::floating || scalar.kind == Kind::unknown) {
    if (scalar.size == sizeof(cl_half)) {
      return half_value(load<std::uint16_t>(bytes));
    }
    return scalar.size == sizeof(float) ? load<float>(bytes) : load<double>(bytes);
  }
  const unsigned unused = 64 - (scalar.bits != 0 ? scalar.bits : 8 * scalar.size);
  const Word at_top = load<Word>(bytes) >> scalar.shift << unused;
  if (scalar.kind == Kind::signed_integer || scalar.kind == Kind::signed_normalized) {
    return static_cast<std::int64_t>(at_top) >> unused;
  }
  return at_top >> unused;
}

std::string scalar_text(Scalar scalar, std::string_view bytes) {
  if (scalar.kind == Kind::unknown || scalar.kind == Kind::address) {
    return fmt::format("0x{:0{}x}", load<Word>(bytes.substr(0, scalar.size)), 2 * scalar.size);
  }
  const long double number = number_in(scalar, bytes);
  if (scalar.kind != Kind::floating) {
    return fmt::format("{:.0f}", number);
  }
  if (scalar.size == sizeof(cl_half)) {
    return fmt::format("{:.5g}", static_cast<float>(number));
  }
  return scalar.size == sizeof(float) ? fmt::to_string(load<float>(bytes)) : fmt::to_string(load<double>(bytes));
}

std::optional<std::string> value_text(const ElementType& type, std::string_view bytes) {
  if (!type.is_known() || type.size != bytes.size()) {
    return std::nullopt;
  }
  if (type.members.size() == 1 && type.members.front().name.empty()) {
    return member_text(type.members.front(), bytes);
  }
  constexpr std::size_t max_shown = 16;
  std::vector<std::string> parts;
  for (const Member& member : std::span(type.members).first(std::min(type.members.size(), max_shown))) {
    parts.push_back(fmt::format("{} = {}", member.name, member_text(member, bytes)));
  }
  return fmt::format("{{{}{}}}", fmt::join(parts, ", "), type.members.size() > max_shown ? ", ..." : "");
}

}  // namespace clmimic::values
