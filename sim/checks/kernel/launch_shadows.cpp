#include "sim/checks/kernel/launch_shadows.hpp"

#include "sim/engine/expected_use.hpp"
#include "sim/images/texel_format.hpp"

namespace clmimic::sim {
namespace {

std::uint8_t pixel_bytes_of(const ImageView& image) { return find_texel_format(image.format)->pixel_bytes; }

cl_image_format format_of_words(std::uint8_t pixel_bytes) {
  switch (pixel_bytes) {
    case 1:
      return {CL_R, CL_UNSIGNED_INT8};
    case 2:
      return {CL_R, CL_UNSIGNED_INT16};
    case 4:
      return {CL_R, CL_UNSIGNED_INT32};
    case 8:
      return {CL_RG, CL_UNSIGNED_INT32};
    default:
      return {CL_RGBA, CL_UNSIGNED_INT32};
  }
}

ArgumentState state_of(ShadowMemory* memory, const char* end) {
  if (memory == nullptr) {
    return ArgumentState::untracked;
  }
  memory->end_pristine();
  return memory->is_set_below(to_word(end)) ? ArgumentState::all_set : ArgumentState::partly_set;
}

}  // namespace

std::pair<const char*, const char*> bounds_of(const ImageView& image) {
  const std::uint64_t last_row =
      (image.depth * image.array_size - 1) * image.slice_pitch + (image.height - 1) * image.row_pitch;
  return {image.data, image.data + last_row + image.width * pixel_bytes_of(image)};
}

ArgumentStates states_of_arguments(const Launch& launch) {
  ArgumentStates states;
  states.reserve(launch.arguments.size());
  for (const Argument& argument : launch.arguments) {
    if (const auto* pointer = std::get_if<PointerArgument>(&argument)) {
      states.push_back(state_of(pointer->allocation.shadow, pointer->allocation.data + pointer->allocation.size));
    } else if (const auto* image = std::get_if<ImageView>(&argument)) {
      states.push_back(state_of(image->shadow, bounds_of(*image).second));
    } else {
      states.push_back(ArgumentState::untracked);
    }
  }
  return states;
}

LaunchShadows::LaunchShadows(const ShadowedKernel& kernel, const Launch& launch, const MemoryMap& memory)
    : kernel_(kernel), memory_(memory), objects_(kernel.code.objects.size()) {
  const std::uint64_t expected_use = expected_use_by(launch.range);
  for (std::uint32_t allocation = 0; allocation < objects_.size(); ++allocation) {
    if (kernel.has_shadow[allocation]) {
      objects_[allocation] = shadow_of(memory[allocation], expected_use);
    }
  }
  for (std::size_t argument = 0; argument < launch.arguments.size(); ++argument) {
    const auto* image = std::get_if<ImageView>(&launch.arguments[argument]);
    if (image != nullptr && image->shadow != nullptr && kernel.has_shadow[objects_.size() + argument]) {
      images_.resize(argument);
      images_.push_back(shadow_of(*image, expected_use));
    }
  }
}

const ShadowMemory::Loan& LaunchShadows::borrow(ShadowMemory& memory, std::uint64_t expected_use) const {
  const std::lock_guard guard(loans_mutex_);
  return loans_.emplace_back(memory, memory.is_all_set() ? 0 : expected_use);
}

MappedObject LaunchShadows::shadow_of(const MappedObject& object, std::uint64_t expected_use) const {
  MappedObject shadow{.first = object.first,
                      .end = object.end,
                      .space = object.space,
                      .outer_first = object.first,
                      .outer_end = object.end};
  if (object.space == AddressSpace::local || object.space == AddressSpace::private_memory) {
    shadow.place =
        object.place + (object.space == AddressSpace::local ? memory_.local_bytes() : memory_.private_bytes());
    return shadow;
  }
  if (object.shadow == nullptr || object.size() == 0) {
    return {};
  }
  const ShadowMemory::Loan& loan = borrow(*object.shadow, std::min(expected_use, object.size()));
  shadow.data = loan.shadow_of(object.data);
  shadow.address = loan.is_inverted() ? UINT64_MAX : 0;
  return shadow;
}

LaunchShadows::ShadowImage LaunchShadows::shadow_of(const ImageView& image, std::uint64_t expected_use) const {
  const ShadowMemory::Loan& loan = borrow(*image.shadow, expected_use);
  const std::uint8_t pixel_bytes = pixel_bytes_of(image);
  ShadowImage shadow{image, loan.is_inverted() ? UINT32_MAX >> (32 - 8 * std::min<int>(pixel_bytes, 4)) : 0};
  shadow.view.data = loan.shadow_of(image.data);
  shadow.view.format = format_of_words(pixel_bytes);
  shadow.view.unit = {};
  return shadow;
}

const MappedObject& LaunchShadows::of_other_allocation(std::uint32_t allocation) const {
  const MappedObject& object = memory_[allocation];
  if (object.shadow == nullptr) {
    return objects_[null_allocation];
  }
  std::call_once(listing_, [this] { others_ = std::vector<Other>(memory_.other_objects()); });
  Other& other = others_[allocation - objects_.size()];
  std::call_once(other.mapping, [&] { other.object = shadow_of(object, 0); });
  return other.object;
}

const LaunchShadows::ShadowImage& LaunchShadows::of_image(std::uint32_t argument) const {
  static constexpr ShadowImage none{};
  return argument < images_.size() ? images_[argument] : none;
}

}  // namespace clmimic::sim
