#include "icd/images.hpp"

#include "icd/call.hpp"

namespace clmimic {
namespace {

Word channel_count(cl_channel_order order) {
  switch (order) {
    case CL_R:
    case CL_A:
    case CL_INTENSITY:
    case CL_LUMINANCE:
    case CL_DEPTH:
      return 1;
    case CL_RG:
    case CL_RA:
    case CL_Rx:
      return 2;
    case CL_RGB:
    case CL_RGx:
    case CL_sRGB:
      return 3;
    case CL_RGBA:
    case CL_BGRA:
    case CL_ARGB:
    case CL_ABGR:
    case CL_RGBx:
    case CL_sRGBA:
    case CL_sBGRA:
    case CL_sRGBx:
      return 4;
    default:
      return 0;
  }
}

bool is_array(cl_mem_object_type type) {
  return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

}  // namespace

bool has_height(cl_mem_object_type type) {
  return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
}

bool has_slices(cl_mem_object_type type) { return type == CL_MEM_OBJECT_IMAGE3D || is_array(type); }

Word pixel_size(const cl_image_format& format) {
  const Word channels = channel_count(format.image_channel_order);
  switch (format.image_channel_data_type) {
    case CL_SNORM_INT8:
    case CL_UNORM_INT8:
    case CL_SIGNED_INT8:
    case CL_UNSIGNED_INT8:
      return channels;
    case CL_SNORM_INT16:
    case CL_UNORM_INT16:
    case CL_SIGNED_INT16:
    case CL_UNSIGNED_INT16:
    case CL_HALF_FLOAT:
      return 2 * channels;
    case CL_SIGNED_INT32:
    case CL_UNSIGNED_INT32:
    case CL_FLOAT:
      return 4 * channels;
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555:
      return 2;
    case CL_UNORM_INT_101010:
    case CL_UNORM_INT_101010_2:
    case CL_UNORM_INT24:
      return 4;
    default:
      return 0;
  }
}

cl_image_desc without_ignored_fields(cl_image_desc description) {
  const cl_mem_object_type type = description.image_type;
  description.image_height = has_height(type) ? description.image_height : 0;
  description.image_depth = type == CL_MEM_OBJECT_IMAGE3D ? description.image_depth : 0;
  description.image_array_size = is_array(type) ? description.image_array_size : 0;
  description.image_slice_pitch = has_slices(type) ? description.image_slice_pitch : 0;
  return description;
}

cl_image_desc image_description(const Call& call) {
  auto given = load<cl_image_desc>(call.bytes("image_desc"));
  if (!call.has("image_desc")) {
    given.image_type = call.id() == CallId::clCreateImage2D ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D;
    given.image_width = call.value("image_width");
    given.image_height = call.value("image_height");
    given.image_depth = call.value("image_depth");
    given.image_row_pitch = call.value("image_row_pitch");
    given.image_slice_pitch = call.value("image_slice_pitch");
  }
  return without_ignored_fields(given);
}

ImageLayout ImageLayout::of(const cl_image_format& format, const cl_image_desc& description) {
  Triple extent{description.image_width, description.image_height,
                description.image_depth + description.image_array_size};
  if (description.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    std::swap(extent[1], extent[2]);
  }
  for (Word& length : extent) {
    length = std::max<Word>(length, 1);
  }
  return {description.image_type, clmimic::pixel_size(format), extent};
}

Region ImageLayout::in_memory(Word start, const Triple& region, Word row_pitch, Word slice_pitch) const {
  const Word row_size = region[0] * pixel_size;
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch != 0) {
    row_pitch = slice_pitch;
  }
  row_pitch = row_pitch == 0 ? row_size : row_pitch;
  slice_pitch = slice_pitch == 0 ? row_pitch * region[1] : slice_pitch;
  return {start, row_size, region[1], region[2], row_pitch, slice_pitch};
}

Region ImageLayout::within(const Region& whole, const Triple& origin, const Triple& region) const {
  const Word start = whole.start + origin[0] * pixel_size + origin[1] * whole.row_pitch + origin[2] * whole.slice_pitch;
  return {start, region[0] * pixel_size, region[1], region[2], whole.row_pitch, whole.slice_pitch};
}

}  // namespace clmimic
