#include "sim/images/texel_format.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include "sim/images/images.hpp"

namespace clmimic::sim {
namespace {

constexpr cl_channel_order first_order = CL_R;
constexpr cl_channel_order last_order = CL_ABGR;
constexpr cl_channel_type first_type = CL_SNORM_INT8;
constexpr cl_channel_type last_type = CL_UNORM_INT_101010_2;

// The components that an order stores, from the lowest address up.
constexpr std::string_view stored_components(cl_channel_order order) {
  switch (order) {
    case CL_R:
    case CL_INTENSITY:
    case CL_LUMINANCE:
    case CL_DEPTH:
      return "r";
    case CL_A:
      return "a";
    case CL_RG:
      return "rg";
    case CL_RA:
      return "ra";
    case CL_RGBA:
    case CL_sRGBA:
      return "rgba";
    case CL_BGRA:
    case CL_sBGRA:
      return "bgra";
    case CL_ARGB:
      return "argb";
    case CL_ABGR:
      return "abgr";
    default:
      return "";
  }
}

// For the types whose channels are whole bytes, and all alike.
struct PlainType {
  cl_channel_type type;
  Encoding encoding;
  std::uint8_t bits;
};

constexpr PlainType plain_types[] = {
    {CL_SNORM_INT8, Encoding::snorm, 8},
    {CL_SNORM_INT16, Encoding::snorm, 16},
    {CL_UNORM_INT8, Encoding::unorm, 8},
    {CL_UNORM_INT16, Encoding::unorm, 16},
    {CL_SIGNED_INT8, Encoding::signed_integer, 8},
    {CL_SIGNED_INT16, Encoding::signed_integer, 16},
    {CL_SIGNED_INT32, Encoding::signed_integer, 32},
    {CL_UNSIGNED_INT8, Encoding::unsigned_integer, 8},
    {CL_UNSIGNED_INT16, Encoding::unsigned_integer, 16},
    {CL_UNSIGNED_INT32, Encoding::unsigned_integer, 32},
    {CL_HALF_FLOAT, Encoding::half, 16},
    {CL_FLOAT, Encoding::single, 32},
};

constexpr bool is_allowed(cl_channel_order order, const PlainType& type) {
  switch (order) {
    case CL_INTENSITY:
    case CL_LUMINANCE:
      return type.encoding != Encoding::signed_integer && type.encoding != Encoding::unsigned_integer;
    case CL_DEPTH:
      return type.type == CL_UNORM_INT16 || type.type == CL_FLOAT;
    case CL_BGRA:
    case CL_ARGB:
    case CL_ABGR:
      return type.bits == 8;
    case CL_sRGBA:
    case CL_sBGRA:
      return type.type == CL_UNORM_INT8;
    default:
      return !stored_components(order).empty();
  }
}

constexpr void add_channel(TexelFormat& format, Encoding encoding, unsigned position, unsigned bits, char letter) {
  const auto component = static_cast<std::uint8_t>(std::string_view("rgba").find(letter));
  format.sources[component] = format.channel_count;
  format.channels[format.channel_count++] = {encoding, static_cast<std::uint8_t>(position / 32),
                                             static_cast<std::uint8_t>(position % 32), static_cast<std::uint8_t>(bits),
                                             component};
}

constexpr TexelFormat plain_format(cl_channel_order order, const PlainType& type) {
  const bool is_srgb = order == CL_sRGBA || order == CL_sBGRA;
  TexelFormat format;
  for (const char letter : stored_components(order)) {
    add_channel(format, is_srgb && letter != 'a' ? Encoding::srgb : type.encoding, 8U * format.pixel_bytes, type.bits,
                letter);
    format.pixel_bytes += type.bits / 8;
  }
  if (order == CL_INTENSITY) {
    format.sources = {0, 0, 0, 0};
  } else if (order == CL_LUMINANCE) {
    format.sources = {0, 0, 0, TexelFormat::one};
  }
  return format;
}

// The components and their widths go from the lowest bit up.
constexpr TexelFormat packed_format(std::uint8_t pixel_bytes, std::string_view components,
                                    const std::array<unsigned, 4>& widths) {
  TexelFormat format{pixel_bytes};
  unsigned position = 0;
  for (std::size_t index = 0; index < components.size(); ++index) {
    add_channel(format, Encoding::unorm, position, widths[index], components[index]);
    position += widths[index];
  }
  return format;
}

// By order and then type. Formats that are not simulated have no bytes.
constexpr auto formats = [] {
  std::array<std::array<TexelFormat, last_type - first_type + 1>, last_order - first_order + 1> table{};
  const auto entry = [&](cl_channel_order order, cl_channel_type type) -> TexelFormat& {
    return table[order - first_order][type - first_type];
  };
  for (cl_channel_order order = first_order; order <= last_order; ++order) {
    for (const PlainType& type : plain_types) {
      if (is_allowed(order, type)) {
        entry(order, type.type) = plain_format(order, type);
      }
    }
  }
  entry(CL_RGB, CL_UNORM_SHORT_565) = packed_format(2, "bgr", {5, 6, 5});
  entry(CL_RGB, CL_UNORM_SHORT_555) = packed_format(2, "bgr", {5, 5, 5});
  entry(CL_RGB, CL_UNORM_INT_101010) = packed_format(4, "bgr", {10, 10, 10});
  entry(CL_RGBA, CL_UNORM_INT_101010_2) = packed_format(4, "abgr", {2, 10, 10, 10});
  return table;
}();

// The intensities of the codes `first`, `first + 1` and so on, which need not be whole.
template <std::size_t Count>
std::array<float, Count> srgb_table(double first) {
  std::array<float, Count> table{};
  for (std::size_t index = 0; index < Count; ++index) {
    const double level = (first + static_cast<double>(index)) / 255;
    table[index] = static_cast<float>(level <= 0.04045 ? level / 12.92 : std::pow((level + 0.055) / 1.055, 2.4));
  }
  return table;
}

}  // namespace

const TexelFormat* find_texel_format(const cl_image_format& format) {
  const std::size_t order = format.image_channel_order - first_order;
  const std::size_t type = format.image_channel_data_type - first_type;
  if (order >= formats.size() || type >= formats[0].size() || formats[order][type].pixel_bytes == 0) {
    return nullptr;
  }
  return &formats[order][type];
}

std::span<const cl_image_format> simulated_image_formats() {
  // Never destroyed, since a program may ask while it exits.
  static const auto& list = *[] {
    auto* found = new std::vector<cl_image_format>;
    for (cl_channel_order order = first_order; order <= last_order; ++order) {
      for (cl_channel_type type = first_type; type <= last_type; ++type) {
        if (find_texel_format({order, type}) != nullptr) {
          found->push_back({order, type});
        }
      }
    }
    return found;
  }();
  return list;
}

const std::array<float, 256>& srgb_intensities() {
  static const auto intensities = srgb_table<256>(0);
  return intensities;
}

std::uint32_t srgb_code(float intensity) {
  static const auto midpoints = srgb_table<255>(0.5);
  const auto is_reached = [&](float midpoint) { return intensity >= midpoint; };
  return static_cast<std::uint32_t>(std::ranges::partition_point(midpoints, is_reached) - midpoints.begin());
}

}  // namespace clmimic::sim
