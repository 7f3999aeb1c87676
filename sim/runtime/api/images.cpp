// Making images.

#include "icd/report.hpp"
#include "sim/checks/host/host_transfers.hpp"
#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/memory_flags.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/regions.hpp"

namespace clmimic::sim {
namespace {

bool is_known(const cl_image_format& format) {
  return format.image_channel_order >= CL_R && format.image_channel_order <= CL_ABGR &&
         format.image_channel_data_type >= CL_SNORM_INT8 && format.image_channel_data_type <= CL_UNORM_INT_101010_2;
}

bool is_valid(const cl_image_format& format) {
  const cl_channel_order order = format.image_channel_order;
  const cl_channel_type type = format.image_channel_data_type;
  const bool is_packed = type == CL_UNORM_SHORT_565 || type == CL_UNORM_SHORT_555 || type == CL_UNORM_INT_101010;
  return pixel_size(format) != 0 && is_packed == (order == CL_RGB || order == CL_RGBx) &&
         (type != CL_UNORM_INT_101010_2 || order == CL_RGBA);
}

// The orders through which one image's memory may also be seen as another's.
bool is_other_view(cl_channel_order order, cl_channel_order parent) {
  constexpr std::pair<cl_channel_order, cl_channel_order> pairs[] = {
      {CL_sBGRA, CL_BGRA}, {CL_sRGBA, CL_RGBA}, {CL_sRGB, CL_RGB}, {CL_sRGBx, CL_RGBx}, {CL_DEPTH, CL_R}};
  return order == parent || std::ranges::any_of(pairs, [&](const auto& pair) {
           return pair == std::pair(order, parent) || pair == std::pair(parent, order);
         });
}

Status check_shape(const cl_image_desc& description) {
  const cl_mem_object_type type = description.image_type;
  TRY(require(Rule::image_has_one_level, description.num_mip_levels == 0));
  TRY(require(Rule::image_has_one_sample, description.num_samples == 0));
  TRY(require(Rule::image_has_width, description.image_width != 0));
  return require(Rule::image_has_other_extents,
                 (!has_height(type) || description.image_height != 0) &&
                     (!has_slices(type) || (description.image_depth | description.image_array_size) != 0));
}

// A profile may have formats that the specification does not allow.
Status check_format(const Context& context, const cl_image_format& format, cl_mem_object_type type) {
  if (!context.any_device([&](const Device& device) { return is_supported(format, type, device); })) {
    TRY(require(Rule::image_format_known, is_known(format)));
    return refuse(is_valid(format) ? Rule::image_format_supported : Rule::image_format_valid);
  }
  if (pixel_size(format) == 0) {
    throw Failure("the image format " + format_name(format) + " is not simulated");
  }
  return {};
}

// Past a pitch that is too short, the last row ends later than the last slice.
Word size_of(const Region& whole) {
  return std::max(saturated_product(whole.slices, whole.slice_pitch), saturated_end(whole));
}

// Where the pixels are in memory that the program describes, from zero.
Result<Region> described_region(const ImageLayout& layout, const cl_image_desc& description) {
  const auto [width, rows, slices] = layout.extent;
  const Word row_size = saturated_product(width, layout.pixel_size);
  const Word row_pitch = description.image_row_pitch == 0 ? row_size : description.image_row_pitch;
  const bool has_layers_as_rows = layout.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  const Word slice_size = saturated_product(row_pitch, has_layers_as_rows ? 1 : rows);
  const Word slice_pitch = description.image_slice_pitch == 0 ? slice_size : description.image_slice_pitch;
  TRY(require(Rule::image_pitches_hold_pixels, row_pitch >= row_size && slice_pitch >= slice_size));
  TRY(require(Rule::image_row_pitch_whole_pixels, description.image_row_pitch % layout.pixel_size == 0));
  TRY(require(Rule::image_slice_pitch_whole_rows, description.image_slice_pitch % row_pitch == 0));
  if (has_layers_as_rows) {
    return Region{0, row_size, rows, 1, slice_pitch, saturated_product(slice_pitch, rows)};
  }
  return Region{0, row_size, rows, slices, row_pitch, slice_pitch};
}

Status check_over_buffer(const Memory& buffer, const ImageLayout& layout, const Region& whole) {
  const Context& context = buffer.context();
  if (layout.type == CL_MEM_OBJECT_IMAGE2D) {
    const Word pitch_alignment = context.greatest(CL_DEVICE_IMAGE_PITCH_ALIGNMENT) * layout.pixel_size;
    const Word start_alignment = context.greatest(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT) * layout.pixel_size;
    const Word used_start = to_word(buffer.used_memory());
    TRY(require(Rule::image_from_buffer_aligned, (pitch_alignment == 0 || whole.row_pitch % pitch_alignment == 0) &&
                                                     (start_alignment == 0 || used_start % start_alignment == 0)));
  }
  return require(Rule::image_within_parent, size_of(whole) <= buffer.size());
}

Status check_over_image(const Image& parent, const cl_image_format& format, const cl_image_desc& description,
                        const ImageLayout& layout) {
  TRY(refuse(Rule::image_not_from_image));
  TRY(require(Rule::image_parent_valid,
              parent.type() == layout.type && parent.layout().extent == layout.extent &&
                  (description.image_row_pitch == 0 || description.image_row_pitch == parent.whole().row_pitch)));
  return require(Rule::image_matches_parent_image,
                 format.image_channel_data_type == parent.format().image_channel_data_type &&
                     layout.pixel_size == parent.layout().pixel_size &&
                     is_other_view(format.image_channel_order, parent.format().image_channel_order));
}

Result<Ref<Image>> derive_image(Context& context, MemoryOrigin origin, const cl_image_format& format,
                                const cl_image_desc& description, const ImageLayout& layout) {
  origin.parent = TRY(look_up<Memory>(description.mem_object, Rule::image_parent_valid));
  const Memory& parent = *origin.parent;
  const bool is_line = layout.type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  TRY(require(Rule::image_parent_valid, is_line || layout.type == CL_MEM_OBJECT_IMAGE2D));
  TRY(require(Rule::image_parent_in_context, &parent.context() == &context));
  TRY(require(Rule::image_from_buffer_supported, is_line || context.greatest(CL_DEVICE_IMAGE_PITCH_ALIGNMENT) != 0));
  origin.flags = TRY(derived_flags(origin.flags, parent));
  // A 1D image has no pitch, and the conformance suite passes it any.
  Region whole = TRY(described_region(layout, is_line ? cl_image_desc{} : description));
  if (!is_line && is_image_type(parent.type())) {
    const auto& image = static_cast<const Image&>(parent);
    TRY(check_over_image(image, format, description, layout));
    whole = image.whole();
  } else {
    TRY(require(Rule::image_buffer_is_buffer, parent.type() == CL_MEM_OBJECT_BUFFER));
    TRY(check_over_buffer(parent, layout, whole));
    if (size_of(whole) > parent.backed_size()) {
      // The driver would let it reach into memory that is not the parent's.
      origin.storage = TRY(Storage::for_object(context, size_of(whole), 0, nullptr));
    }
  }
  return make_object<Image>(context, format, layout, whole, std::move(origin));
}

Result<Ref<Image>> allocate_image(Context& context, MemoryOrigin origin, const cl_image_format& format,
                                  const cl_image_desc& description, const ImageLayout& layout, void* host_pointer) {
  TRY(require(Rule::image_parent_given, layout.type != CL_MEM_OBJECT_IMAGE1D_BUFFER));
  const cl_mem_flags flags = origin.flags = with_implied_flags(origin.flags);
  TRY(check_host_pointer(flags, host_pointer));
  TRY(require(Rule::image_pitch_has_memory,
              host_pointer != nullptr || (description.image_row_pitch == 0 && description.image_slice_pitch == 0)));
  void* used = used_host_pointer(flags, host_pointer);
  const Region in_host = TRY(described_region(layout, description));
  const bool keeps_pitches = used != nullptr || (copies_host_pointer(flags) && behaviours().copied_image_keeps_pitches);
  const Region whole = keeps_pitches ? in_host : TRY(described_region(layout, {}));
  TRY(require(Rule::image_within_max_allocation, size_of(whole) <= context.greatest(CL_DEVICE_MAX_MEM_ALLOC_SIZE)));
  TRY(require(Rule::image_within_svm_allocation, is_within_any_svm(context, host_pointer, saturated_end(in_host))));
  // What the program has need not go on after the last pixel.
  origin.storage =
      TRY(Storage::for_object(context, used != nullptr ? saturated_end(whole) : size_of(whole), flags, used));
  if (copies_host_pointer(flags)) {
    check_not_read_early(host_pointer, in_host.row_size);
    whole.is_contiguous() ? origin.storage->prepare_for_overwriting() : origin.storage->prepare_for_use(whole.size());
    copy_region(in_host.moved_to(to_word(host_pointer)), whole.moved_to(to_word(origin.storage->data())));
  }
  return make_object<Image>(context, format, layout, whole, std::move(origin));
}

Result<Ref<Image>> create_image_with_properties(Context& context, const cl_mem_properties* properties,
                                                cl_mem_flags flags, const cl_image_format* format,
                                                const cl_image_desc* given, void* host_pointer) {
  TRY(require(Rule::images_supported, context.any_device(&Device::has_images)));
  MemoryOrigin origin{flags, TRY(checked_memory_properties(properties))};
  TRY(check_memory_flags(flags));
  // It is meant for clGetSupportedImageFormats, but programs go on to make the image with what they asked about.
  TRY(require(Rule::image_flags_not_for_queries, (flags & CL_MEM_KERNEL_READ_AND_WRITE) == 0));
  TRY(require(Rule::image_format_given, format != nullptr));
  TRY(require(Rule::image_description_given, given != nullptr));
  TRY(require(Rule::image_type_valid, is_image_type(given->image_type)));
  const cl_image_desc description = without_ignored_fields(*given);
  TRY(check_shape(description));
  const ImageLayout layout = ImageLayout::of(*format, description);
  TRY(require(Rule::image_within_limits,
              context.any_device([&](const Device& device) { return is_within_limits(layout, device); })));
  TRY(check_format(context, *format, layout.type));
  if (description.mem_object == nullptr) {
    return allocate_image(context, std::move(origin), *format, description, layout, host_pointer);
  }
  auto image = TRY(derive_image(context, std::move(origin), *format, description, layout));
  TRY(check_host_pointer(flags, host_pointer));
  return image;
}

Result<Ref<Image>> create_image(Context& context, cl_mem_flags flags, const cl_image_format* format,
                                const cl_image_desc* description, void* host_pointer) {
  return create_image_with_properties(context, nullptr, flags, format, description, host_pointer);
}

// The calls of OpenCL 1.0 have no descriptor to blame.
Result<Ref<Image>> create_old_image(Context& context, cl_mem_flags flags, const cl_image_format* format,
                                    const cl_image_desc& description, void* host_pointer) {
  Result<Ref<Image>> image = create_image(context, flags, format, &description, host_pointer);
  const ErrorCode instead = behaviours().old_image_descriptor_error;
  if (image.status().code() == CL_INVALID_IMAGE_DESCRIPTOR && instead != CL_SUCCESS) {
    return Status(instead);
  }
  return image;
}

Result<Ref<Image>> create_image_2d(Context& context, cl_mem_flags flags, const cl_image_format* format,
                                   std::size_t width, std::size_t height, std::size_t row_pitch, void* host_pointer) {
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch, 0, 0, 0, {}};
  return create_old_image(context, flags, format, description, host_pointer);
}

Result<Ref<Image>> create_image_3d(Context& context, cl_mem_flags flags, const cl_image_format* format,
                                   std::size_t width, std::size_t height, std::size_t depth, std::size_t row_pitch,
                                   std::size_t slice_pitch, void* host_pointer) {
  TRY(require(Rule::old_image_has_depth, depth != 1));
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch, 0, 0, {}};
  return create_old_image(context, flags, format, description, host_pointer);
}

}  // namespace

void add_image_entries(cl_icd_dispatch& table) {
  table.clCreateImage = entry<create_image>;
  table.clCreateImageWithProperties = entry<create_image_with_properties>;
  table.clCreateImage2D = entry<create_image_2d>;
  table.clCreateImage3D = entry<create_image_3d>;
}

}  // namespace clmimic::sim
