// Turns pixels that lie side by side into colours and back, one of the CPU's vectors at a time. Highway includes this
// once for each instruction set.
#if defined(CLMIMIC_TEXELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CLMIMIC_TEXELS_INL
#undef CLMIMIC_TEXELS_INL
#else
#define CLMIMIC_TEXELS_INL
#endif

#include <hwy/highway.h>

#include <bit>
#include <cstring>

#include "sim/engine/half.hpp"
#include "sim/images/texel_format.hpp"
#include "sim/program/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace clmimic::sim::HWY_NAMESPACE::images {

namespace hn = hwy::HWY_NAMESPACE;

using WordTag = hn::CappedTag<std::uint32_t, chunk_lanes>;
using IntTag = hn::RebindToSigned<WordTag>;
using FloatTag = hn::RebindToFloat<WordTag>;
using Words = hn::Vec<WordTag>;
using Ints = hn::Vec<IntTag>;
using Floats = hn::Vec<FloatTag>;
constexpr WordTag as_words;
constexpr IntTag as_ints;
constexpr FloatTag as_floats;
constexpr std::size_t vector_lanes = hn::MaxLanes(as_words);

// The words of a pixel, or the bits of a colour's components.
struct FourWords {
  Words at[4];
};

HWY_INLINE Floats floats(float value) { return hn::Set(as_floats, value); }
HWY_INLINE Ints ints(std::int32_t value) { return hn::Set(as_ints, value); }
HWY_INLINE Words words(std::uint32_t value) { return hn::Set(as_words, value); }

// NaN gives zero, since CPUs differ in what their minimum and maximum make of it.
HWY_INLINE Floats clamped(Floats values, float low, float high) {
  return hn::Clamp(hn::IfThenZeroElse(hn::IsNaN(values), values), floats(low), floats(high));
}

template <typename Function>
HWY_INLINE Words map_lanes(Words values, Function function) {
  HWY_ALIGN std::uint32_t lanes[vector_lanes];
  hn::Store(values, as_words, lanes);
  for (std::uint32_t& lane : lanes) {
    lane = function(lane);
  }
  return hn::Load(as_words, lanes);
}

// An image over the program's own memory may have any alignment, so values go through memcpy.
template <typename Narrow>
HWY_INLINE Words load_widened(const char* pixels) {
  Narrow lanes[vector_lanes];
  std::memcpy(lanes, pixels, sizeof(lanes));
  return hn::PromoteTo(as_words, hn::LoadU(hn::Rebind<Narrow, WordTag>(), lanes));
}

template <typename Narrow>
HWY_INLINE void store_narrowed(Words values, char* pixels) {
  const hn::Rebind<Narrow, WordTag> narrow;
  Narrow lanes[vector_lanes];
  hn::StoreU(hn::DemoteTo(narrow, hn::BitCast(as_ints, values)), narrow, lanes);
  std::memcpy(pixels, lanes, sizeof(lanes));
}

HWY_INLINE void load_pixels(const char* pixels, std::size_t pixel_bytes, FourWords& loaded) {
  const auto* whole = reinterpret_cast<const std::uint32_t*>(pixels);
  switch (pixel_bytes) {
    case 1:
      loaded.at[0] = load_widened<std::uint8_t>(pixels);
      break;
    case 2:
      loaded.at[0] = load_widened<std::uint16_t>(pixels);
      break;
    case 4:
      loaded.at[0] = hn::LoadU(as_words, whole);
      break;
    case 8:
      hn::LoadInterleaved2(as_words, whole, loaded.at[0], loaded.at[1]);
      break;
    default:
      hn::LoadInterleaved4(as_words, whole, loaded.at[0], loaded.at[1], loaded.at[2], loaded.at[3]);
  }
}

HWY_INLINE void store_pixels(const FourWords& stored, std::size_t pixel_bytes, char* pixels) {
  auto* whole = reinterpret_cast<std::uint32_t*>(pixels);
  switch (pixel_bytes) {
    case 1:
      store_narrowed<std::uint8_t>(stored.at[0], pixels);
      break;
    case 2:
      store_narrowed<std::uint16_t>(stored.at[0], pixels);
      break;
    case 4:
      hn::StoreU(stored.at[0], as_words, whole);
      break;
    case 8:
      hn::StoreInterleaved2(stored.at[0], stored.at[1], as_words, whole);
      break;
    default:
      hn::StoreInterleaved4(stored.at[0], stored.at[1], stored.at[2], stored.at[3], as_words, whole);
  }
}

HWY_INLINE Words decode_channel(const Channel& channel, Words word) {
  if (channel.bits == 32) {
    return word;
  }
  const Words at_top = hn::ShiftLeftSame(word, 32 - channel.shift - channel.bits);
  const Words as_unsigned = hn::ShiftRightSame(at_top, 32 - channel.bits);
  const Ints as_signed = hn::ShiftRightSame(hn::BitCast(as_ints, at_top), 32 - channel.bits);
  switch (channel.encoding) {
    case Encoding::unorm: {
      const Floats level = hn::ConvertTo(as_floats, hn::BitCast(as_ints, as_unsigned));
      return hn::BitCast(as_words, hn::Div(level, floats(static_cast<float>(channel.all_ones()))));
    }
    case Encoding::snorm: {
      const Floats largest = floats(static_cast<float>(channel.all_ones() >> 1U));
      return hn::BitCast(as_words, hn::Max(hn::Div(hn::ConvertTo(as_floats, as_signed), largest), floats(-1)));
    }
    case Encoding::srgb:
      return hn::BitCast(as_words,
                         hn::GatherIndex(as_floats, srgb_intensities().data(), hn::BitCast(as_ints, as_unsigned)));
    case Encoding::half:
      return map_lanes(as_unsigned,
                       [](std::uint32_t bits) HWY_ATTR { return std::bit_cast<std::uint32_t>(float_from_half(bits)); });
    case Encoding::signed_integer:
      return hn::BitCast(as_words, as_signed);
    default:
      return as_unsigned;
  }
}

// Rounds to the nearest even, for magnitudes under 2^22: the addition leaves the integer in the low bits.
HWY_INLINE Words rounded_product(Floats values, std::uint32_t scale) {
  const Floats product = hn::Mul(values, floats(static_cast<float>(scale)));
  return hn::BitCast(as_words, hn::Add(product, floats(0x1.8p23F)));
}

// The bits above the channel's are junk.
HWY_INLINE Words encode_narrow_channel(const Channel& channel, Words component) {
  const std::uint32_t largest_signed = channel.all_ones() >> 1U;
  switch (channel.encoding) {
    case Encoding::unorm:
      return rounded_product(clamped(hn::BitCast(as_floats, component), 0, 1), channel.all_ones());
    case Encoding::snorm:
      // Two codes mean -1. The conformance suite expects the upper one.
      return rounded_product(clamped(hn::BitCast(as_floats, component), -1, 1), largest_signed);
    case Encoding::srgb:
      return map_lanes(component, [](std::uint32_t bits) HWY_ATTR { return srgb_code(std::bit_cast<float>(bits)); });
    case Encoding::half:
      return map_lanes(component, [](std::uint32_t bits)
                                      HWY_ATTR { return std::uint32_t{half_from_float(std::bit_cast<float>(bits))}; });
    case Encoding::signed_integer: {
      const auto largest = static_cast<std::int32_t>(largest_signed);
      return hn::BitCast(as_words, hn::Clamp(hn::BitCast(as_ints, component), ints(-largest - 1), ints(largest)));
    }
    default:
      return hn::Min(component, words(channel.all_ones()));
  }
}

// Lanes that are not `present` get the border colour, which in every format is that of a pixel of zeros.
HWY_INLINE void decode_pixels(const TexelFormat& format, const char* pixels, hn::Mask<WordTag> present,
                              FourWords& colour) {
  FourWords loaded;
  load_pixels(pixels, format.pixel_bytes, loaded);
  Words sources[TexelFormat::one + 1];
  for (std::size_t index = 0; index < format.channel_count; ++index) {
    const Channel& channel = format.channels[index];
    sources[index] = hn::IfThenElseZero(present, decode_channel(channel, loaded.at[channel.word]));
  }
  sources[TexelFormat::zero] = words(0);
  sources[TexelFormat::one] = words(format.holds_integers() ? 1 : std::bit_cast<std::uint32_t>(1.0F));
  HWY_UNROLL(4)
  for (std::size_t component = 0; component < 4; ++component) {
    colour.at[component] = sources[format.sources[component]];
  }
}

HWY_INLINE void encode_pixels(const TexelFormat& format, const FourWords& colour, char* pixels) {
  FourWords stored{{words(0), words(0), words(0), words(0)}};
  for (std::size_t index = 0; index < format.channel_count; ++index) {
    const Channel& channel = format.channels[index];
    Words& word = stored.at[channel.word];
    if (channel.bits == 32) {
      word = colour.at[channel.component];
    } else {
      const Words code = encode_narrow_channel(channel, colour.at[channel.component]);
      word = hn::Or(word, hn::ShiftLeftSame(hn::And(code, words(channel.all_ones())), channel.shift));
    }
  }
  store_pixels(stored, format.pixel_bytes, pixels);
}

}  // namespace clmimic::sim::HWY_NAMESPACE::images
HWY_AFTER_NAMESPACE();

#endif
