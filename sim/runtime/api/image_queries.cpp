// Asking about images and their formats.

#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/memory_flags.hpp"
#include "sim/runtime/api/tables.hpp"

namespace clmimic::sim {
namespace {

constexpr cl_mem_flags listed_access_flags = kernel_access_flags | CL_MEM_KERNEL_READ_AND_WRITE;

// Whether the device's kernels can use a kind of image as the flags say, whatever its format.
bool allows_access(const Device& device, cl_mem_flags flags, cl_mem_object_type type) {
  if ((flags & CL_MEM_KERNEL_READ_AND_WRITE) != 0 &&
      device.profile().number(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS) == 0) {
    return false;
  }
  return type != CL_MEM_OBJECT_IMAGE3D || (flags & CL_MEM_READ_ONLY) != 0 ||
         device.profile().has_extension("cl_khr_3d_image_writes");
}

Status check_format_query(cl_mem_flags flags, cl_mem_object_type type) {
  TRY(check_memory_flags(flags));
  TRY(require(Rule::format_query_has_flags, flags != 0));
  TRY(require(Rule::format_query_without_host_pointer, (flags & host_pointer_flags) == 0));
  TRY(require(Rule::format_query_without_host_access, (flags & host_access_flags) == 0));
  TRY(require(Rule::format_query_has_one_access,
              (flags & CL_MEM_KERNEL_READ_AND_WRITE) == 0 || (flags & kernel_access_flags) == 0));
  return require(type == CL_MEM_OBJECT_BUFFER ? Rule::format_query_not_for_buffers : Rule::format_query_type_known,
                 is_image_type(type));
}

Status get_supported_formats(Context& context, cl_mem_flags flags, cl_mem_object_type type, cl_uint capacity,
                             cl_image_format* formats, cl_uint* count) {
  TRY(check_format_query(flags, type));
  TRY(require(Rule::list_has_room, formats == nullptr || capacity != 0));
  // A driver that does not check the type has no more for a wrong one than for the plainest.
  type = is_image_type(type) ? type : CL_MEM_OBJECT_IMAGE1D;
  const cl_mem_flags access = (flags & listed_access_flags) == 0 ? CL_MEM_READ_WRITE : flags & listed_access_flags;
  std::vector<cl_image_format> found;
  for (const Ref<Device>& device : context.devices()) {
    if (!device->has_images() || !allows_access(*device, flags, type)) {
      continue;
    }
    for (const ListedFormat& listed : device->profile().image_formats) {
      const auto is_same = [&](const cl_image_format& other) { return is_same_format(listed.format, other); };
      if ((listed.types & ListedFormat::bit_of(type)) != 0 && has_only(access, listed.accesses) &&
          std::ranges::none_of(found, is_same)) {
        found.push_back(listed.format);
      }
    }
  }
  if (formats != nullptr && capacity < found.size() && behaviours().format_count_limited_by_room) {
    found.resize(capacity);
  }
  give_list(found, capacity, formats, count);
  return {};
}

Result<Answer> image_info(Memory& memory, cl_image_info query) {
  const Image& image = *TRY(as_image(memory));
  const ImageView& view = image.view();
  const bool has_row_pitch = view.type != CL_MEM_OBJECT_IMAGE1D_BUFFER || behaviours().buffer_image_has_row_pitch;
  const bool is_volume = view.type == CL_MEM_OBJECT_IMAGE3D;
  const Memory* parent = image.parent();
  switch (query) {
    case CL_IMAGE_FORMAT:
      return Answer::of<cl_image_format>(view.format);
    case CL_IMAGE_ELEMENT_SIZE:
      return Answer::of<std::size_t>(image.layout().pixel_size);
    case CL_IMAGE_ROW_PITCH:
      return Answer::of<std::size_t>(has_row_pitch ? view.row_pitch : 0);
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

void add_image_query_entries(cl_icd_dispatch& table) {
  table.clGetSupportedImageFormats = entry<get_supported_formats>;
  table.clGetImageInfo = entry<image_info>;
}

}  // namespace clmimic::sim
