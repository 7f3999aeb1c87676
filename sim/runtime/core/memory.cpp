#include "sim/runtime/core/memory.hpp"

#include "icd/constants.hpp"
#include "icd/report.hpp"
#include "sim/checks/host/command_hooks.hpp"
#include "sim/checks/host/leaks.hpp"
#include "sim/images/images.hpp"
#include "sim/images/texel_format.hpp"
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

TextureUnit texture_unit_for(const ImageLayout& layout) {
  const Behaviours& driver = behaviours();
  const bool is_one_layer = layout.type == CL_MEM_OBJECT_IMAGE2D_ARRAY && layout.extent[2] == 1;
  // Past these, a float has no bits to lose.
  const auto bits = [](Number count) { return static_cast<std::uint8_t>(std::min<Number>(count, 24)); };
  return {.weight_bits = bits(driver.filter_weight_bits),
          .filtered_byte_bits = bits(driver.filtered_byte_bits),
          .extra_write_bits = bits(driver.normalized_write_extra_bits),
          .rounds_halves_to_zero = driver.image_halves_round_to_zero,
          .filters_integers_as_bits = driver.filter_takes_integers_as_bits,
          .clamps_unaddressed_reads = driver.unaddressed_reads_clamp,
          .zeroes_mismatched_reads = driver.mismatched_image_reads_are_zero,
          .loses_writes = is_one_layer && driver.one_layer_arrays_lose_writes,
          .faults_at_outside_writes = driver.image_write_outside_faults};
}

HandleKind handle_kind(cl_mem_object_type type) {
  if (is_image_type(type)) {
    return image_handle;
  }
  return type == CL_MEM_OBJECT_BUFFER ? buffer_handle : pipe_handle;
}

ImageView view_of(char* data, const cl_image_format& format, const ImageLayout& layout, const Region& whole) {
  ImageView view{.data = data,
                 .type = layout.type,
                 .format = format,
                 .width = layout.extent[0],
                 .row_pitch = whole.row_pitch,
                 .slice_pitch = whole.slice_pitch,
                 .unit = texture_unit_for(layout)};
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
    : ObjectOf(handle_kind(type)),
      context_(context),
      type_(type),
      size_(size),
      origin_(std::move(origin)),
      data_(origin_.storage ? origin_.storage->data()
                            : from_word<char*>(to_word(origin_.parent->data()) + origin_.offset)) {}

Memory::~Memory() {
  note_maps_for_leaks(*this);
  if (!destructor_callbacks_.is_empty()) {
    tell_destruction(*context_);
  }
  if (destructor_callbacks_.post_if_late(handle())) {
    return;
  }
  if (behaviours().memory_destructors_on_caller) {
    destructor_callbacks_.call(handle());
  } else {
    destructor_callbacks_.post(handle());
  }
}

std::uint64_t Memory::backed_size() const {
  const std::uint64_t whole = storage().size();
  return std::min(size_, whole - std::min(whole, offset_in_storage()));
}

void* Memory::used_memory() const {
  const char* start = storage().used_memory();
  return start == nullptr ? nullptr : from_word<void*>(to_word(start) + offset_in_storage());
}

Buffer::Buffer(Context& context, std::uint64_t size, MemoryOrigin origin)
    : Memory(context, CL_MEM_OBJECT_BUFFER, size, std::move(origin)) {
  if (parent() == nullptr) {
    storage().make_reachable(*this);
  }
}

PointerArgument Buffer::as_argument(AddressSpace space) const {
  if (const SvmAllocation* svm = storage().svm()) {
    return {svm->allocation(space), svm->offset_of(used_memory())};
  }
  return {{data(), backed_size(), storage().allocation().address + offset_in_storage(), space, storage().shadow()}};
}

Image::Image(Context& context, const cl_image_format& format, const ImageLayout& layout, const Region& whole,
             MemoryOrigin origin)
    : Memory(context, layout.type, saturated_product(whole.slices, whole.slice_pitch), std::move(origin)),
      layout_(layout),
      whole_(whole),
      view_(view_of(data(), format, layout, whole)) {
  view_.shadow = storage().shadow();
}

Result<Image*> as_image(Memory& memory) {
  TRY(require(Rule::memory_is_image, is_image_type(memory.type())));
  return static_cast<Image*>(&memory);
}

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
  TRY(require(Rule::images_supported, device.has_images()));
  TRY(require(Rule::used_image_within_limits, is_within_limits(image.layout(), device)));
  return require(Rule::image_format_supported,
                 image.context().devices().size() == 1 || is_supported(image.format(), image.type(), device));
}

std::string format_name(const cl_image_format& format) {
  return constant_name(format.image_channel_order) + " with " + constant_name(format.image_channel_data_type);
}

void expect_simulated_format(const Image& image) {
  if (find_texel_format(image.format()) == nullptr) {
    throw Failure("the image format " + format_name(image.format()) + " is not simulated in kernels and fills");
  }
}

std::uint32_t Sampler::bits() const {
  return sampler_bits(state_.has_normalized_coordinates != CL_FALSE, state_.addressing, state_.filter);
}

}  // namespace clmimic::sim
