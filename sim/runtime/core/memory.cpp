#include "sim/runtime/core/memory.hpp"

#include "sim/images/images.hpp"
#include "sim/runtime/core/regions.hpp"

namespace clmimic::sim {
namespace {

// The greatest extent of each kind of image, by the query that has it. Zero stands for an extent of one.
std::array<cl_device_info, 3> limits_of(cl_mem_object_type type) {
  switch (type) {
    case CL_MEM_OBJECT_IMAGE1D:
      return {CL_DEVICE_IMAGE2D_MAX_WIDTH};
    case CL_MEM_OBJECT_IMAGE1D_BUFFER:
      return {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE};
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE};
    case CL_MEM_OBJECT_IMAGE2D:
      return {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE};
    default:
      return {CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH};
  }
}

ImageView view_of(char* data, const cl_image_format& format, const ImageLayout& layout, const Region& whole) {
  ImageView view{.data = data,
                 .type = layout.type,
                 .format = format,
                 .width = layout.extent[0],
                 .row_pitch = whole.row_pitch,
                 .slice_pitch = whole.slice_pitch};
  if (layout.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    view.array_size = layout.extent[1];
    view.slice_pitch = whole.row_pitch;
  } else {
    view.height = layout.extent[1];
    (layout.type == CL_MEM_OBJECT_IMAGE3D ? view.depth : view.array_size) = layout.extent[2];
  }
  return view;
}

}  // namespace

Memory::Memory(Context& context, cl_mem_object_type type, std::uint64_t size, MemoryOrigin origin)
    : ObjectOf(type == CL_MEM_OBJECT_BUFFER ? buffer_handle : image_handle),
      context_(context),
      type_(type),
      size_(size),
      origin_(std::move(origin)),
      data_(origin_.storage ? origin_.storage->data() : origin_.parent->data() + origin_.offset) {}

Memory::~Memory() {
  if (behaviours().memory_destructors_on_caller) {
    destructor_callbacks_.call(handle());
  } else {
    destructor_callbacks_.post(handle());
  }
}

void Memory::add_map(const Map& map) {
  const StateLock lock;
  maps_.push_back(map);
}

// Of several maps with one pointer, the program may have meant any. Ending one for writing refuses no later map.
void Memory::remove_map(const void* pointer) {
  const StateLock lock;
  auto chosen = maps_.end();
  for (auto map = maps_.begin(); map != maps_.end(); ++map) {
    if (map->region.start == to_word(pointer) && (chosen == maps_.end() || map->is_for_writing)) {
      chosen = map;
    }
  }
  if (chosen != maps_.end()) {
    maps_.erase(chosen);
  }
}

bool Memory::is_mapped_at(const void* pointer) const {
  const StateLock lock;
  return std::ranges::any_of(maps_, [&](const Map& map) { return map.region.start == to_word(pointer); });
}

bool Memory::is_mapped_for_writing(const Region& region) const {
  const StateLock lock;
  return std::ranges::any_of(maps_,
                             [&](const Map& map) { return map.is_for_writing && share_bytes(map.region, region); });
}

cl_uint Memory::map_count() const {
  const StateLock lock;
  return maps_.size();
}

Buffer::Buffer(Context& context, std::uint64_t size, MemoryOrigin origin)
    : Memory(context, CL_MEM_OBJECT_BUFFER, size, std::move(origin)) {
  if (parent() == nullptr) {
    storage().make_reachable(*this);
  }
}

PointerArgument Buffer::as_argument(AddressSpace space) const {
  if (const SvmAllocation* svm = storage().svm()) {
    return {svm->allocation(space), svm->offset_of(data())};
  }
  return {{data(), size(), storage().allocation().address + offset_in_storage(), space}};
}

Image::Image(Context& context, const cl_image_format& format, const ImageLayout& layout, const Region& whole,
             MemoryOrigin origin)
    : Memory(context, layout.type, whole.slices * whole.slice_pitch, std::move(origin)),
      layout_(layout),
      whole_(whole),
      view_(view_of(data(), format, layout, whole)) {}

bool is_within_limits(const ImageLayout& layout, const Device& device) {
  const auto limits = limits_of(layout.type);
  for (std::size_t axis = 0; axis < limits.size() && limits[axis] != 0; ++axis) {
    if (layout.extent[axis] > device.profile().number(limits[axis])) {
      return false;
    }
  }
  return true;
}

bool is_supported(const cl_image_format& format, cl_mem_object_type type, const Device& device) {
  return device.has_images() && std::ranges::any_of(device.profile().image_formats, [&](const ListedFormat& listed) {
           return is_same_format(listed.format, format) && (listed.types & ListedFormat::bit_of(type)) != 0;
         });
}

Status check_usable(const Image& image, const Device& device) {
  if (image.context().devices().size() == 1) {
    return {};
  }
  TRY(require(Rule::images_supported, device.has_images()));
  TRY(require(Rule::image_within_limits, is_within_limits(image.layout(), device)));
  return require(Rule::image_format_supported, is_supported(image.format(), image.type(), device));
}

std::uint32_t Sampler::bits() const {
  return sampler_bits(state_.has_normalized_coordinates, state_.addressing, state_.filter);
}

}  // namespace clmimic::sim
