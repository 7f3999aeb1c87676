// Addressing and filtering, as the OpenCL C specification's chapter of that name has them.
//
// The format alone decides how a texel is converted, as in a GPU's texture unit. So a function of the wrong kind for
// the format, whose result is undefined, sees the bits that the right one would, unless the TextureUnit gives zeros.

#include "sim/images/images.hpp"

#include "sim/images/precision.hpp"
#include "sim/images/sampler.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/images/sampling.cpp"
#include <hwy/foreach_target.h>

#include "sim/images/surface-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace clmimic::sim::HWY_NAMESPACE {
namespace {

using namespace images;

// The two texels that a linear filter blends along one axis.
struct Neighbours {
  Ints index[2];
  Floats weight[2];
};

HWY_INLINE Floats load_floats(const std::uint32_t* bits) { return hn::BitCast(as_floats, hn::LoadU(as_words, bits)); }

HWY_INLINE Floats fraction(Floats values) { return hn::Sub(values, hn::Floor(values)); }

// Whatever is further out is as much outside the image, and one more than the result is still an int.
HWY_INLINE Floats within_int_range(Floats values) { return clamped(values, -2, 0x1.fffffep30F); }

// From a coordinate to a distance in texels.
HWY_INLINE Floats unnormalized(const SamplerFields& sampler, Floats coordinate, std::int32_t size) {
  if (!sampler.is_normalized) {
    return within_int_range(coordinate);
  }
  if (sampler.addressing == Addressing::repeat) {
    coordinate = fraction(coordinate);
  } else if (sampler.addressing == Addressing::mirrored_repeat) {
    coordinate = hn::Abs(hn::Sub(coordinate, hn::Mul(floats(2), hn::Round(hn::Mul(floats(0.5F), coordinate)))));
  }
  return within_int_range(hn::Mul(coordinate, floats(static_cast<float>(size))));
}

HWY_INLINE Ints addressed(Addressing addressing, Ints index, std::int32_t size) {
  switch (addressing) {
    case Addressing::none:
    case Addressing::clamp:
      return index;
    case Addressing::repeat:
      index = hn::Add(index, hn::IfThenElseZero(hn::Lt(index, ints(0)), ints(size)));
      return hn::Sub(index, hn::IfThenElseZero(hn::Gt(index, ints(size - 1)), ints(size)));
    default:
      return hn::Clamp(index, ints(0), ints(size - 1));
  }
}

HWY_INLINE Ints layer_at(Floats coordinate, std::int32_t layers) {
  return addressed(Addressing::clamp_to_edge, hn::ConvertTo(as_ints, hn::Round(within_int_range(coordinate))), layers);
}

HWY_INLINE Position nearest_position(const Surface& surface, const SamplerFields& sampler, CoordinateKind kind,
                                     const ChunkCoordinates& coordinates, std::size_t first) {
  Position position;
  HWY_UNROLL(3)
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int32_t size = surface.size(axis);
    const bool is_layer = axis == surface.dimensions();
    if (axis >= surface.axes()) {
      position.at[axis] = ints(0);
    } else if (kind == CoordinateKind::integer) {
      const Ints index = hn::BitCast(as_ints, hn::LoadU(as_words, coordinates[axis] + first));
      position.at[axis] = addressed(is_layer ? Addressing::clamp_to_edge : sampler.addressing, index, size);
    } else if (is_layer) {
      position.at[axis] = layer_at(load_floats(coordinates[axis] + first), size);
    } else {
      const Floats distance = unnormalized(sampler, load_floats(coordinates[axis] + first), size);
      position.at[axis] = addressed(sampler.addressing, hn::ConvertTo(as_ints, hn::Floor(distance)), size);
    }
  }
  return position;
}

HWY_INLINE Position exact_position(const Surface& surface, const ChunkCoordinates& coordinates, std::size_t first) {
  Position position;
  HWY_UNROLL(3)
  for (std::size_t axis = 0; axis < 3; ++axis) {
    position.at[axis] =
        axis < surface.axes() ? hn::BitCast(as_ints, hn::LoadU(as_words, coordinates[axis] + first)) : ints(0);
  }
  return position;
}

HWY_INLINE Neighbours neighbours_at(Floats distance, Addressing addressing, std::int32_t size, unsigned weight_bits) {
  const Floats from_centre = hn::Sub(distance, floats(0.5F));
  const Ints lower = hn::ConvertTo(as_ints, hn::Floor(from_centre));
  Floats upper_weight = fraction(from_centre);
  if (weight_bits != 0) {
    const Floats steps = floats(static_cast<float>(1U << weight_bits));
    upper_weight = hn::Div(hn::Floor(hn::Add(hn::Mul(upper_weight, steps), floats(0.5F))), steps);
  }
  return {{addressed(addressing, lower, size), addressed(addressing, hn::Add(lower, ints(1)), size)},
          {hn::Sub(floats(1), upper_weight), upper_weight}};
}

// Returns the lanes whose coordinates lie in the image or on its edge.
HWY_INLINE LaneMask blend(const Surface& surface, const SamplerFields& sampler, const ChunkCoordinates& coordinates,
                          std::size_t first, LaneMask active, FourWords& colour) {
  const std::size_t dimensions = surface.dimensions();
  Neighbours along[3];
  Position position{{ints(0), ints(0), ints(0)}};
  auto is_inside = hn::RebindMask(as_floats, active);
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    const std::int32_t size = surface.size(axis);
    const Floats distance = unnormalized(sampler, load_floats(coordinates[axis] + first), size);
    is_inside = hn::And(is_inside, hn::Eq(distance, hn::Clamp(distance, floats(0), floats(static_cast<float>(size)))));
    along[axis] = neighbours_at(distance, sampler.addressing, size, sampler.weight_bits);
  }
  if (dimensions < surface.axes()) {
    position.at[dimensions] = layer_at(load_floats(coordinates[dimensions] + first), surface.size(dimensions));
  }

  Floats sums[4] = {floats(0), floats(0), floats(0), floats(0)};
  for (std::size_t corner = 0; corner < std::size_t{1} << dimensions; ++corner) {
    Floats weight = floats(1);
    for (std::size_t axis = 0; axis < dimensions; ++axis) {
      const std::size_t side = corner >> axis & 1U;
      position.at[axis] = along[axis].index[side];
      weight = hn::Mul(weight, along[axis].weight[side]);
    }
    // A texel of no weight is left out, so that an infinity in it does not spoil a sample at its neighbour's centre.
    const LaneMask has_weight = hn::RebindMask(as_words, hn::Gt(weight, floats(0)));
    if (hn::AllFalse(as_words, hn::And(active, has_weight))) {
      continue;
    }
    surface.read(position, hn::And(active, surface.contains(position)), colour);
    HWY_UNROLL(4)
    for (std::size_t component = 0; component < 4; ++component) {
      const Floats value = hn::BitCast(as_floats, hn::IfThenElseZero(has_weight, colour.at[component]));
      sums[component] = hn::Add(sums[component], hn::Mul(weight, value));
    }
  }
  HWY_UNROLL(4)
  for (std::size_t component = 0; component < 4; ++component) {
    colour.at[component] = hn::BitCast(as_words, sums[component]);
  }
  return hn::RebindMask(as_words, is_inside);
}

// Stores zeros for the lanes that have strayed, and returns those as bits of the chunk.
HWY_INLINE std::uint32_t deliver(const FourWords& colour, LaneMask strayed, const ChunkTexels& texels,
                                 std::size_t first) {
  HWY_UNROLL(4)
  for (std::size_t component = 0; component < 4; ++component) {
    hn::StoreU(hn::IfThenZeroElse(strayed, colour.at[component]), as_words, texels[component] + first);
  }
  return bits_of(strayed) << first;
}

}  // namespace

ChunkMask sample_nearest(const ImageView& image, const TexelFormat& format, SamplerFields sampler, CoordinateKind kind,
                         const ChunkCoordinates& coordinates, const ChunkTexels& texels, ChunkMask active) {
  const Surface surface(image, format);
  const std::uint32_t may_stray = sampler.addressing == Addressing::none ? active : 0;
  std::uint32_t strayed = 0;
  for (std::size_t first = 0; first < chunk_lanes; first += vector_lanes) {
    const Position position = nearest_position(surface, sampler, kind, coordinates, first);
    const LaneMask is_inside = surface.contains(position);
    FourWords colour;
    surface.read(position, hn::And(mask_of(active >> first), is_inside), colour);
    strayed |= deliver(colour, hn::AndNot(is_inside, mask_of(may_stray >> first)), texels, first);
  }
  return static_cast<ChunkMask>(strayed);
}

ChunkMask sample_linear(const ImageView& image, const TexelFormat& format, SamplerFields sampler,
                        const ChunkCoordinates& coordinates, const ChunkTexels& texels, ChunkMask active) {
  const Surface surface(image, format);
  const std::uint32_t may_stray = sampler.addressing == Addressing::none ? active : 0;
  std::uint32_t strayed = 0;
  for (std::size_t first = 0; first < chunk_lanes; first += vector_lanes) {
    FourWords colour;
    const LaneMask is_inside = blend(surface, sampler, coordinates, first, mask_of(active >> first), colour);
    strayed |= deliver(colour, hn::AndNot(is_inside, mask_of(may_stray >> first)), texels, first);
  }
  return static_cast<ChunkMask>(strayed);
}

ChunkMask read_exactly(const ImageView& image, const TexelFormat& format, const ChunkCoordinates& coordinates,
                       const ChunkTexels& texels, ChunkMask active) {
  const Surface surface(image, format);
  std::uint32_t strayed = 0;
  for (std::size_t first = 0; first < chunk_lanes; first += vector_lanes) {
    const Position position = exact_position(surface, coordinates, first);
    const LaneMask is_active = mask_of(active >> first);
    const LaneMask is_inside = surface.contains(position);
    FourWords colour;
    surface.read(position, hn::And(is_active, is_inside), colour);
    strayed |= deliver(colour, hn::AndNot(is_inside, is_active), texels, first);
  }
  return static_cast<ChunkMask>(strayed);
}

ChunkMask write_exactly(const ImageView& image, const TexelFormat& format, const ChunkCoordinates& coordinates,
                        const std::array<const std::uint32_t*, 4>& texels, ChunkMask active) {
  const Surface surface(image, format);
  std::uint32_t strayed = 0;
  for (std::size_t first = 0; first < chunk_lanes; first += vector_lanes) {
    const Position position = exact_position(surface, coordinates, first);
    const LaneMask is_active = mask_of(active >> first);
    const LaneMask is_inside = surface.contains(position);
    const FourWords colour{{hn::LoadU(as_words, texels[0] + first), hn::LoadU(as_words, texels[1] + first),
                            hn::LoadU(as_words, texels[2] + first), hn::LoadU(as_words, texels[3] + first)}};
    surface.write(position, hn::And(is_active, is_inside), colour);
    strayed |= bits_of(hn::AndNot(is_inside, is_active)) << first;
  }
  return static_cast<ChunkMask>(strayed);
}

}  // namespace clmimic::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clmimic::sim {

HWY_EXPORT(sample_nearest);
HWY_EXPORT(sample_linear);
HWY_EXPORT(read_exactly);
HWY_EXPORT(write_exactly);

namespace {

// Combinations that the specification leaves undefined become the nearest that it defines.
SamplerFields usable_sampler(std::uint32_t bits, const TexelFormat& format, CoordinateKind kind) {
  const bool has_float_coordinates = kind == CoordinateKind::floating;
  SamplerFields sampler{has_float_coordinates && (bits & SamplerFields::normalized_bit) != 0,
                        static_cast<Addressing>(bits & SamplerFields::addressing_bits),
                        has_float_coordinates && !format.holds_integers() && (bits & SamplerFields::linear_bit) != 0};
  if (sampler.addressing >= Addressing::repeat && !sampler.is_normalized) {
    sampler.addressing = Addressing::clamp_to_edge;
  }
  return sampler;
}

// Null if there is no pixel to touch.
const TexelFormat* usable_format(const ImageView& image) {
  return image.data == nullptr ? nullptr : find_texel_format(image.format);
}

ChunkMask read_nothing(const ChunkTexels& texels, ChunkMask active) {
  for (std::uint32_t* component : texels) {
    std::fill_n(component, chunk_lanes, 0);
  }
  return active;
}

ChunkMask finish_read(const ImageView& image, const TexelFormat& format, TexelKind kind, const ChunkTexels& texels,
                      ChunkMask strayed) {
  if (image.unit.zeroes_mismatched_reads && format.holds_integers() == (kind == TexelKind::floating)) {
    read_nothing(texels, 0);
  }
  return strayed;
}

}  // namespace

ChunkMask sample_image(const ImageView& image, std::uint32_t sampler, TexelKind kind, CoordinateKind coordinate_kind,
                       const ChunkCoordinates& coordinates, const ChunkTexels& texels, ChunkMask active) {
  const TexelFormat* format = usable_format(image);
  if (format == nullptr) {
    return read_nothing(texels, active);
  }
  if (image.unit.filters_integers_as_bits && (sampler & SamplerFields::linear_bit) != 0) {
    coordinate_kind = CoordinateKind::floating;
  }
  SamplerFields state = usable_sampler(sampler, *format, coordinate_kind);
  state.weight_bits = image.unit.weight_bits;
  const auto sample = [&] {
    if (state.is_linear) {
      return HWY_DYNAMIC_DISPATCH(sample_linear)(image, *format, state, coordinates, texels, active);
    }
    return HWY_DYNAMIC_DISPATCH(sample_nearest)(image, *format, state, coordinate_kind, coordinates, texels, active);
  };
  const ChunkMask strayed = sample();
  // A filter reaches past the edge from coordinates that have not strayed.
  if (image.unit.clamps_unaddressed_reads && state.addressing == Addressing::none &&
      (strayed != 0 || state.is_linear)) {
    state.addressing = Addressing::clamp_to_edge;
    sample();
  }
  if (state.is_linear && image.unit.filtered_byte_bits != 0 && image.format.image_channel_data_type == CL_UNORM_INT8 &&
      format->channels[0].encoding == Encoding::unorm) {
    for (std::uint32_t* component : texels) {
      round_filtered(image.unit.filtered_byte_bits, component);
    }
  }
  return finish_read(image, *format, kind, texels, strayed);
}

ChunkMask read_image(const ImageView& image, TexelKind kind, const ChunkCoordinates& coordinates,
                     const ChunkTexels& texels, ChunkMask active) {
  const TexelFormat* format = usable_format(image);
  if (format == nullptr) {
    return read_nothing(texels, active);
  }
  const ChunkMask strayed = HWY_DYNAMIC_DISPATCH(read_exactly)(image, *format, coordinates, texels, active);
  return finish_read(image, *format, kind, texels, strayed);
}

ChunkMask write_image(const ImageView& image, TexelKind /*kind*/, const ChunkCoordinates& coordinates,
                      const std::array<const std::uint32_t*, 4>& texels, ChunkMask active) {
  const TexelFormat* format = usable_format(image);
  if (format == nullptr) {
    return active;
  }
  if (image.unit.loses_writes) {
    return 0;
  }
  std::array<const std::uint32_t*, 4> written = texels;
  std::uint32_t rounded[4][chunk_lanes];
  if (image.unit.extra_write_bits != 0 || image.unit.rounds_halves_to_zero) {
    for (const Channel& channel : std::span(format->channels).first(format->channel_count)) {
      if (round_for_write(image.unit, channel, texels.at(channel.component), rounded[channel.component])) {
        written.at(channel.component) = rounded[channel.component];
      }
    }
  }
  return HWY_DYNAMIC_DISPATCH(write_exactly)(image, *format, coordinates, written, active);
}

}  // namespace clmimic::sim
#endif
