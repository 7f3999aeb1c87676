// The shapes of images, and where their pixels lie.
#pragma once

#include "icd/region.hpp"

namespace clmimic {

class Call;

using Triple = std::array<Word, 3>;

// Bytes in a pixel, or zero for a format that is not in the core specification.
Word pixel_size(const cl_image_format& format);

inline bool is_same_format(const cl_image_format& left, const cl_image_format& right) {
  return left.image_channel_order == right.image_channel_order &&
         left.image_channel_data_type == right.image_channel_data_type;
}

constexpr bool is_image_type(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

// Whether a kind of image has more than one row in a slice, and whether it has more than one slice or layer.
bool has_height(cl_mem_object_type type);
bool has_slices(cl_mem_object_type type);

// With zero in the fields that its type ignores.
cl_image_desc without_ignored_fields(cl_image_desc description);

// The description in a call that creates an image, without those fields.
cl_image_desc image_description(const Call& call);

struct ImageLayout {
  cl_mem_object_type type = 0;
  Word pixel_size = 0;
  // In pixels, as an origin and a region count them: the layers of a 1D array are its rows.
  Triple extent{};

  static ImageLayout of(const cl_image_format& format, const cl_image_desc& description);

  // Where a region of the image lies in memory with these pitches, where zero means no padding.
  [[nodiscard]] Region in_memory(Word start, const Triple& region, Word row_pitch, Word slice_pitch) const;
  // The same for a region within the whole image.
  [[nodiscard]] Region within(const Region& whole, const Triple& origin, const Triple& region) const;
};

}  // namespace clmimic
