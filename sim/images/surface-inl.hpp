// Reads and writes the pixels at integer coordinates, one of the CPU's vectors at a time. Highway includes this once
// for each instruction set.
#if defined(CLMIMIC_SURFACE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CLMIMIC_SURFACE_INL
#undef CLMIMIC_SURFACE_INL
#else
#define CLMIMIC_SURFACE_INL
#endif

#include <algorithm>
#include <limits>

#include "sim/images/image_view.hpp"
#include "sim/images/texels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace clmimic::sim::HWY_NAMESPACE::images {

using LaneMask = hn::Mask<WordTag>;

HWY_INLINE LaneMask mask_of(std::uint32_t bits) {
  const auto bytes = std::bit_cast<std::array<std::uint8_t, 8>>(std::uint64_t{bits});
  return hn::LoadMaskBits(as_words, bytes.data());
}

HWY_INLINE std::uint32_t bits_of(LaneMask mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(as_words, mask, bytes.data());
  return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(bytes));
}

// An index for each of a Surface's axes, and zero for those that it lacks.
struct Position {
  Ints at[3];
};

// An image as up to three axes, in the order of OpenCL C's coordinates. The layers of an array are the last.
class Surface {
 public:
  HWY_INLINE Surface(const ImageView& image, const TexelFormat& format) : format_(format), data_(image.data) {
    const bool is_1d_array = image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    const bool is_2d_array = image.type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    dimensions_ = image.type == CL_MEM_OBJECT_IMAGE3D ? 3 : 1;
    if (image.type == CL_MEM_OBJECT_IMAGE2D || is_2d_array) {
      dimensions_ = 2;
    }
    has_layers_ = is_1d_array || is_2d_array;
    sizes_ = {reachable(image.width), reachable(is_1d_array ? image.array_size : image.height),
              reachable(is_2d_array ? image.array_size : image.depth)};
    pitches_ = {is_1d_array ? image.slice_pitch : image.row_pitch, image.slice_pitch};
  }

  [[nodiscard]] HWY_INLINE const TexelFormat& format() const { return format_; }
  [[nodiscard]] HWY_INLINE std::size_t dimensions() const { return dimensions_; }
  [[nodiscard]] HWY_INLINE std::size_t axes() const { return dimensions_ + (has_layers_ ? 1 : 0); }
  [[nodiscard]] HWY_INLINE std::int32_t size(std::size_t axis) const { return sizes_[axis]; }

  [[nodiscard]] HWY_INLINE LaneMask contains(const Position& position) const {
    return hn::And(hn::And(is_within(position, 0), is_within(position, 1)), is_within(position, 2));
  }

  // The `present` lanes must be inside. The others get the border colour.
  HWY_INLINE void read(const Position& position, LaneMask present, FourWords& colour) const {
    Staging staging;
    const char* pixels = whole_run(position, present);
    if (pixels == nullptr) {
      copy<true>(position, present, staging);
      pixels = staging.bytes;
    }
    decode_pixels(format_, pixels, present, colour);
  }

  // The `present` lanes must be inside.
  HWY_INLINE void write(const Position& position, LaneMask present, const FourWords& colour) const {
    Staging staging;
    char* run = whole_run(position, present);
    encode_pixels(format_, colour, run != nullptr ? run : staging.bytes);
    if (run == nullptr) {
      copy<false>(position, present, staging);
    }
  }

 private:
  // A pixel for each lane, side by side.
  struct Staging {
    HWY_ALIGN char bytes[vector_lanes * 16];
  };

  static HWY_INLINE std::int32_t reachable(std::uint64_t size) {
    return static_cast<std::int32_t>(std::min<std::uint64_t>(size, std::numeric_limits<std::int32_t>::max()));
  }

  [[nodiscard]] HWY_INLINE LaneMask is_within(const Position& position, std::size_t axis) const {
    return hn::Lt(hn::BitCast(as_words, position.at[axis]), hn::BitCast(as_words, ints(sizes_[axis])));
  }

  [[nodiscard]] HWY_INLINE char* pixel(std::size_t pixel_bytes, std::int32_t x, std::int32_t y, std::int32_t z) const {
    return data_ + x * pixel_bytes + y * pitches_[0] + z * pitches_[1];
  }

  // The first pixel, if every lane is present and they follow one another along a row.
  [[nodiscard]] HWY_INLINE char* whole_run(const Position& position, LaneMask present) const {
    const std::int32_t x = hn::GetLane(position.at[0]);
    const std::int32_t y = hn::GetLane(position.at[1]);
    const std::int32_t z = hn::GetLane(position.at[2]);
    const auto is_in_row = hn::And(hn::Eq(position.at[1], ints(y)), hn::Eq(position.at[2], ints(z)));
    const auto is_next = hn::Eq(hn::Sub(position.at[0], hn::Iota(as_ints, 0)), ints(x));
    const bool is_run = hn::AllTrue(as_words, hn::And(present, hn::RebindMask(as_words, hn::And(is_in_row, is_next))));
    return is_run ? pixel(format_.pixel_bytes, x, y, z) : nullptr;
  }

  template <bool IsRead, std::size_t PixelBytes>
  HWY_INLINE void copy_pixels(const Position& position, LaneMask present, Staging& staging) const {
    HWY_ALIGN std::int32_t indices[3][vector_lanes];
    HWY_UNROLL(3)
    for (std::size_t axis = 0; axis < 3; ++axis) {
      hn::Store(hn::IfThenElseZero(hn::RebindMask(as_ints, present), position.at[axis]), as_ints, indices[axis]);
    }
    const std::uint32_t lanes = bits_of(present);
    // A copy, since the compiler must otherwise assume that each pixel overwrites the members.
    const Surface surface = *this;
    HWY_UNROLL(4)
    for (std::size_t lane = 0; lane < vector_lanes; ++lane) {
      char* place = surface.pixel(PixelBytes, indices[0][lane], indices[1][lane], indices[2][lane]);
      if constexpr (IsRead) {
        // Absent lanes read the image's first pixel, which is quicker than a branch.
        std::memcpy(staging.bytes + lane * PixelBytes, place, PixelBytes);
      } else if ((lanes >> lane & 1U) != 0) {
        std::memcpy(place, staging.bytes + lane * PixelBytes, PixelBytes);
      }
    }
  }

  template <bool IsRead>
  HWY_NOINLINE void copy(const Position& position, LaneMask present, Staging& staging) const {
    switch (format_.pixel_bytes) {
      case 1:
        return copy_pixels<IsRead, 1>(position, present, staging);
      case 2:
        return copy_pixels<IsRead, 2>(position, present, staging);
      case 4:
        return copy_pixels<IsRead, 4>(position, present, staging);
      case 8:
        return copy_pixels<IsRead, 8>(position, present, staging);
      default:
        return copy_pixels<IsRead, 16>(position, present, staging);
    }
  }

  const TexelFormat& format_;
  char* data_;
  std::size_t dimensions_;
  bool has_layers_;
  std::array<std::int32_t, 3> sizes_;
  // Of the second axis and the third.
  std::array<std::uint64_t, 2> pitches_;
};

}  // namespace clmimic::sim::HWY_NAMESPACE::images
HWY_AFTER_NAMESPACE();

#endif
