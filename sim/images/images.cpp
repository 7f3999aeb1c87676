#include "sim/images/images.hpp"

#include <cstring>

#include "sim/images/sampler.hpp"

namespace clmimic::sim {
namespace {

Addressing addressing_of(cl_addressing_mode mode) {
  switch (mode) {
    case CL_ADDRESS_CLAMP_TO_EDGE:
      return Addressing::clamp_to_edge;
    case CL_ADDRESS_CLAMP:
      return Addressing::clamp;
    case CL_ADDRESS_REPEAT:
      return Addressing::repeat;
    case CL_ADDRESS_MIRRORED_REPEAT:
      return Addressing::mirrored_repeat;
    default:
      return Addressing::none;
  }
}

}  // namespace

std::uint32_t sampler_bits(bool has_normalized_coordinates, cl_addressing_mode addressing, cl_filter_mode filter) {
  return (has_normalized_coordinates ? SamplerFields::normalized_bit : 0) |
         static_cast<std::uint32_t>(addressing_of(addressing)) |
         (filter == CL_FILTER_LINEAR ? SamplerFields::linear_bit : SamplerFields::nearest_bit);
}

void encode_colour(const ImageView& image, const void* colour, char* pixel) {
  // A depth is given as a single float.
  const std::size_t given = image.format.image_channel_order == CL_DEPTH ? 1 : 4;
  std::uint32_t components[4][chunk_lanes] = {};
  for (std::size_t index = 0; index < given; ++index) {
    std::memcpy(components[index], static_cast<const char*>(colour) + index * sizeof(std::uint32_t),
                sizeof(std::uint32_t));
  }
  const std::uint32_t origin[chunk_lanes] = {};
  TextureUnit unit = image.unit;
  unit.loses_writes = false;
  write_image({.data = pixel, .type = CL_MEM_OBJECT_IMAGE1D, .format = image.format, .unit = unit}, TexelKind::floating,
              {origin, origin, origin}, {components[0], components[1], components[2], components[3]}, 1);
}

// Each CLK_ constant for a format has the value of its CL_ twin.
std::uint32_t query_image(const ImageView& image, ImageQuery query) {
  switch (query) {
    case ImageQuery::width:
      return static_cast<std::uint32_t>(image.width);
    case ImageQuery::height:
      return static_cast<std::uint32_t>(image.height);
    case ImageQuery::depth:
      return static_cast<std::uint32_t>(image.depth);
    case ImageQuery::array_size:
      return static_cast<std::uint32_t>(image.array_size);
    case ImageQuery::channel_data_type:
      return image.format.image_channel_data_type;
    case ImageQuery::channel_order:
      return image.format.image_channel_order;
  }
  return 0;
}

}  // namespace clmimic::sim
