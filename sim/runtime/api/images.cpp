// Making images, and asking about them.

#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/memory_flags.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/regions.hpp"

namespace clmimic::sim {
namespace {

// The calls of OpenCL 1.0 have another error for a bad shape.
struct ShapeRules {
  Rule not_empty = Rule::image_not_empty;
  Rule pitch_has_memory = Rule::image_pitch_has_memory;
  Rule pitch_valid = Rule::image_pitch_valid;
};

constexpr ShapeRules old_shape_rules{Rule::old_image_shape_valid, Rule::old_image_shape_valid,
                                     Rule::old_image_shape_valid};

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

bool has_pixels(const cl_image_desc& description) {
  const cl_mem_object_type type = description.image_type;
  return description.image_width != 0 && (!has_height(type) || description.image_height != 0) &&
         (!has_slices(type) || (description.image_depth | description.image_array_size) != 0);
}

Word size_of(const Region& whole) { return saturated_product(whole.slices, whole.slice_pitch); }

// Where the pixels are in memory that the program describes, from zero.
Result<Region> described_region(const ImageLayout& layout, const cl_image_desc& description, Rule validity) {
  const auto [width, rows, slices] = layout.extent;
  const Word row_size = saturated_product(width, layout.pixel_size);
  const Word row_pitch = description.image_row_pitch == 0 ? row_size : description.image_row_pitch;
  const bool has_layers_as_rows = layout.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  const Word slice_size = saturated_product(row_pitch, has_layers_as_rows ? 1 : rows);
  const Word slice_pitch = description.image_slice_pitch == 0 ? slice_size : description.image_slice_pitch;
  TRY(require(validity, row_pitch >= row_size && row_pitch % layout.pixel_size == 0));
  TRY(require(validity,
              description.image_slice_pitch == 0 || (slice_pitch >= slice_size && slice_pitch % row_pitch == 0)));
  if (has_layers_as_rows) {
    return Region{0, row_size, rows, 1, slice_pitch, saturated_product(slice_pitch, rows)};
  }
  return Region{0, row_size, rows, slices, row_pitch, slice_pitch};
}

Status check_over_buffer(const Buffer& buffer, const ImageLayout& layout, const Region& whole) {
  const Context& context = buffer.context();
  if (layout.type == CL_MEM_OBJECT_IMAGE2D) {
    const Word pitch_alignment = context.greatest(CL_DEVICE_IMAGE_PITCH_ALIGNMENT) * layout.pixel_size;
    const Word start_alignment = context.greatest(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT) * layout.pixel_size;
    const Word used_start = to_word(used_host_pointer(buffer.flags(), buffer.data()));
    TRY(require(Rule::image_from_buffer_supported, pitch_alignment != 0));
    TRY(require(Rule::image_from_buffer_aligned, (pitch_alignment == 0 || whole.row_pitch % pitch_alignment == 0) &&
                                                     (start_alignment == 0 || used_start % start_alignment == 0)));
  }
  return require(Rule::image_within_parent, size_of(whole) <= buffer.size());
}

Result<Ref<Image>> derive_image(Context& context, MemoryOrigin origin, const cl_image_format& format,
                                const cl_image_desc& description, const ImageLayout& layout) {
  origin.parent = TRY(look_up<Memory>(description.mem_object, Rule::image_parent_valid));
  const Memory& parent = *origin.parent;
  const bool is_over_buffer = parent.type() == CL_MEM_OBJECT_BUFFER;
  TRY(require(Rule::image_parent_valid, &parent.context() == &context && (layout.type == CL_MEM_OBJECT_IMAGE1D_BUFFER
                                                                              ? is_over_buffer
                                                                              : layout.type == CL_MEM_OBJECT_IMAGE2D)));
  origin.flags = TRY(derived_flags(origin.flags, parent));
  // A 1D image has no pitch, and the conformance suite passes it any.
  const bool has_pitch = layout.type != CL_MEM_OBJECT_IMAGE1D_BUFFER;
  Region whole = TRY(described_region(layout, has_pitch ? description : cl_image_desc{}, Rule::image_pitch_valid));
  if (is_over_buffer) {
    TRY(check_over_buffer(static_cast<const Buffer&>(parent), layout, whole));
  } else {
    const auto& image = static_cast<const Image&>(parent);
    TRY(require(Rule::image_parent_valid,
                image.type() == layout.type && image.layout().extent == layout.extent &&
                    (description.image_row_pitch == 0 || whole.row_pitch == image.whole().row_pitch)));
    TRY(require(Rule::image_matches_parent_image,
                format.image_channel_data_type == image.format().image_channel_data_type &&
                    layout.pixel_size == image.layout().pixel_size &&
                    is_other_view(format.image_channel_order, image.format().image_channel_order)));
    whole = image.whole();
  }
  return make_object<Image>(context, format, layout, whole, std::move(origin));
}

Result<Ref<Image>> allocate_image(Context& context, MemoryOrigin origin, const cl_image_format& format,
                                  const cl_image_desc& description, const ImageLayout& layout, void* host_pointer,
                                  const ShapeRules& rules) {
  TRY(require(Rule::image_parent_valid, layout.type != CL_MEM_OBJECT_IMAGE1D_BUFFER));
  TRY(check_host_pointer(origin.flags, host_pointer));
  TRY(require(rules.pitch_has_memory,
              host_pointer != nullptr || (description.image_row_pitch == 0 && description.image_slice_pitch == 0)));
  void* used = used_host_pointer(origin.flags, host_pointer);
  const Region in_host = TRY(described_region(layout, description, rules.pitch_valid));
  const Region whole = used != nullptr ? in_host : TRY(described_region(layout, {}, rules.pitch_valid));
  TRY(require(Rule::image_within_max_allocation, size_of(whole) <= context.greatest(CL_DEVICE_MAX_MEM_ALLOC_SIZE)));
  TRY(require(rules.pitch_valid, is_within_any_svm(context, host_pointer, saturated_end(in_host))));
  origin.storage = TRY(Storage::create(context, size_of(whole), used));
  if ((origin.flags & CL_MEM_COPY_HOST_PTR) != 0) {
    copy_region(in_host.moved_to(to_word(host_pointer)), whole.moved_to(to_word(origin.storage->data())));
  }
  return make_object<Image>(context, format, layout, whole, std::move(origin));
}

Result<Ref<Image>> make_image(Context& context, const cl_mem_properties* properties, cl_mem_flags flags,
                              const cl_image_format* format, const cl_image_desc* given, void* host_pointer,
                              const ShapeRules& rules) {
  TRY(require(Rule::images_supported, context.any_device(&Device::has_images)));
  MemoryOrigin origin{flags, TRY(checked_memory_properties(properties))};
  // It is meant for clGetSupportedImageFormats, but programs go on to make the image with what they asked about.
  TRY(check_memory_flags(flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE}));
  TRY(require(Rule::image_format_valid, format != nullptr && is_valid(*format)));
  TRY(require(Rule::image_description_valid, given != nullptr && is_image_type(given->image_type)));
  const cl_image_desc description = without_ignored_fields(*given);
  TRY(require(Rule::image_has_one_level, description.num_mip_levels == 0 && description.num_samples == 0));
  TRY(require(rules.not_empty, has_pixels(description)));
  const ImageLayout layout = ImageLayout::of(*format, description);
  TRY(require(Rule::image_within_limits,
              context.any_device([&](const Device& device) { return is_within_limits(layout, device); })));
  TRY(require(Rule::image_format_supported,
              context.any_device([&](const Device& device) { return is_supported(*format, layout.type, device); })));
  if (description.mem_object == nullptr) {
    return allocate_image(context, std::move(origin), *format, description, layout, host_pointer, rules);
  }
  auto image = TRY(derive_image(context, std::move(origin), *format, description, layout));
  TRY(require(Rule::host_pointer_wanted, host_pointer == nullptr));
  return image;
}

Result<Ref<Image>> create_image_with_properties(Context& context, const cl_mem_properties* properties,
                                                cl_mem_flags flags, const cl_image_format* format,
                                                const cl_image_desc* description, void* host_pointer) {
  return make_image(context, properties, flags, format, description, host_pointer, {});
}

Result<Ref<Image>> create_image(Context& context, cl_mem_flags flags, const cl_image_format* format,
                                const cl_image_desc* description, void* host_pointer) {
  return make_image(context, nullptr, flags, format, description, host_pointer, {});
}

Result<Ref<Image>> create_image_2d(Context& context, cl_mem_flags flags, const cl_image_format* format,
                                   std::size_t width, std::size_t height, std::size_t row_pitch, void* host_pointer) {
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch, 0, 0, 0, {}};
  return make_image(context, nullptr, flags, format, &description, host_pointer, old_shape_rules);
}

Result<Ref<Image>> create_image_3d(Context& context, cl_mem_flags flags, const cl_image_format* format,
                                   std::size_t width, std::size_t height, std::size_t depth, std::size_t row_pitch,
                                   std::size_t slice_pitch, void* host_pointer) {
  TRY(require(Rule::old_image_has_depth, depth != 1));
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch, 0, 0, {}};
  return make_image(context, nullptr, flags, format, &description, host_pointer, old_shape_rules);
}

// Whether the device's kernels can use a kind of image as the flags say, whatever its format.
bool allows_access(const Device& device, cl_mem_flags flags, cl_mem_object_type type) {
  if ((flags & CL_MEM_KERNEL_READ_AND_WRITE) != 0 &&
      device.profile().number(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS) == 0) {
    return false;
  }
  return type != CL_MEM_OBJECT_IMAGE3D || (flags & CL_MEM_READ_ONLY) != 0 ||
         device.profile().has_extension("cl_khr_3d_image_writes");
}

Status get_supported_formats(Context& context, cl_mem_flags flags, cl_mem_object_type type, cl_uint capacity,
                             cl_image_format* formats, cl_uint* count) {
  TRY(check_memory_flags(flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE}));
  TRY(require(Rule::image_type_valid, is_image_type(type)));
  TRY(require(Rule::list_has_room, formats == nullptr || capacity != 0));
  std::vector<cl_image_format> found;
  for (const Ref<Device>& device : context.devices()) {
    if (!allows_access(*device, flags, type)) {
      continue;
    }
    for (const ListedFormat& listed : device->profile().image_formats) {
      const auto is_same = [&](const cl_image_format& other) { return is_same_format(listed.format, other); };
      if (device->has_images() && (listed.types & ListedFormat::bit_of(type)) != 0 &&
          has_only(flags & (kernel_access_flags | CL_MEM_KERNEL_READ_AND_WRITE), listed.accesses) &&
          std::ranges::none_of(found, is_same)) {
        found.push_back(listed.format);
      }
    }
  }
  give_list(found, capacity, formats, count);
  return {};
}

Result<Answer> image_info(Image& image, cl_image_info query) {
  const ImageView& view = image.view();
  const bool is_volume = view.type == CL_MEM_OBJECT_IMAGE3D;
  const Memory* parent = image.parent();
  switch (query) {
    case CL_IMAGE_FORMAT:
      return Answer::of<cl_image_format>(view.format);
    case CL_IMAGE_ELEMENT_SIZE:
      return Answer::of<std::size_t>(image.layout().pixel_size);
    case CL_IMAGE_ROW_PITCH:
      return Answer::of<std::size_t>(view.row_pitch);
    case CL_IMAGE_SLICE_PITCH:
      return Answer::of<std::size_t>(has_slices(view.type) ? view.slice_pitch : 0);
    case CL_IMAGE_WIDTH:
      return Answer::of<std::size_t>(view.width);
    case CL_IMAGE_HEIGHT:
      return Answer::of<std::size_t>(has_height(view.type) ? view.height : 0);
    case CL_IMAGE_DEPTH:
      return Answer::of<std::size_t>(is_volume ? view.depth : 0);
    case CL_IMAGE_ARRAY_SIZE:
      return Answer::of<std::size_t>(has_slices(view.type) && !is_volume ? view.array_size : 0);
    case CL_IMAGE_BUFFER:
      return Answer::of<cl_mem>(parent != nullptr && parent->type() == CL_MEM_OBJECT_BUFFER ? parent->handle()
                                                                                            : nullptr);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:
      return Answer::of<cl_uint>(0);
    default:
      return refuse(Rule::query_known);
  }
}

}  // namespace

void add_image_entries(cl_icd_dispatch& table) {
  table.clCreateImage = entry<create_image>;
  table.clCreateImageWithProperties = entry<create_image_with_properties>;
  table.clCreateImage2D = entry<create_image_2d>;
  table.clCreateImage3D = entry<create_image_3d>;
  table.clGetSupportedImageFormats = entry<get_supported_formats>;
  table.clGetImageInfo = entry<image_info>;
}

}  // namespace clmimic::sim
