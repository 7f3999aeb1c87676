#include "sim/engine/memory_map.hpp"

#include <algorithm>
#include <cstring>

#include "icd/report.hpp"
#include "sim/checks/kernel/launch_shadows.hpp"
#include "sim/checks/kernel/shadow_bits.hpp"
#include "sim/engine/rounding.hpp"

namespace clmimic::sim {
namespace {

constexpr std::uint64_t max_private_bytes = 4U << 20U;
constexpr std::uint64_t max_local_bytes = 32U << 20U;
// Enough for any type.
constexpr std::uint64_t argument_alignment = 128;
constexpr std::uint64_t address_gap = 4096;
// Half of the least that the runtime leaves between buffers.
constexpr std::uint64_t furthest_stray = 512U << 10U;

MappedObject map_allocation(const Allocation& allocation, std::uint64_t offset) {
  const auto origin = static_cast<std::int64_t>(std::min(offset, allocation.size));
  return {.data = allocation.data + origin,
          .address = allocation.address + origin,
          .first = -origin,
          .end = static_cast<std::int64_t>(allocation.size) - origin,
          .space = allocation.data == nullptr ? AddressSpace::generic : allocation.space,
          .outer_first = -origin - static_cast<std::int64_t>(allocation.room_before),
          .outer_end = static_cast<std::int64_t>(allocation.size + allocation.room_after) - origin,
          .shadow = allocation.shadow};
}

}  // namespace

MemoryMap::MemoryMap(const KernelCode& code, const Launch& launch, bool looks_up_addresses) : launch_(launch) {
  if (launch.dice) {
    Dice dice = launch.dice->for_key(first_global_address);
    std::vector<std::uint32_t> order;
    dice.deal(order, code.objects.size());
    for (Window* window : {&private_, &values_, &local_}) {
      window->next_address += argument_alignment * dice.below(address_gap);
    }
    objects_.resize(code.objects.size());
    for (const std::uint32_t index : order) {
      objects_[index] = map(code.objects[index], launch);
    }
  } else {
    objects_.reserve(code.objects.size());
    for (const MemoryObject& object : code.objects) {
      objects_.push_back(map(object, launch));
    }
  }
  if (looks_up_addresses || !code.printf_layouts.empty()) {
    own_extents_ = index_addresses(objects_.size());
  }
}

MappedObject MemoryMap::map(const MemoryObject& object, const Launch& launch) {
  using Kind = MemoryObject::Kind;
  if (object.kind == Kind::local_variable) {
    return carve(local_, AddressSpace::local, object.size, object.alignment);
  }
  if (object.kind == Kind::private_variable) {
    return carve(private_, AddressSpace::private_memory, object.size, object.alignment);
  }
  if (object.kind == Kind::argument && object.index < launch.arguments.size()) {
    return map_argument(object, launch.arguments[object.index]);
  }
  if (object.kind == Kind::variable && object.index < launch.variables.size()) {
    return map_allocation(launch.variables[object.index], 0);
  }
  if (object.kind != Kind::null) {
    throw Failure(fmt::format("the kernel's code uses '{}', which its program does not have", printable(object.name)));
  }
  return {};
}

MappedObject MemoryMap::map_argument(const MemoryObject& object, const Argument& argument) {
  if (const auto* pointer = std::get_if<PointerArgument>(&argument)) {
    return map_allocation(pointer->allocation, pointer->offset);
  }
  if (const auto* local = std::get_if<LocalArgument>(&argument)) {
    return carve(local_, AddressSpace::local, local->size, argument_alignment);
  }
  if (const auto* value = std::get_if<ValueArgument>(&argument)) {
    MappedObject bytes = carve(values_, AddressSpace::constant, value->size(), argument_alignment);
    bytes.data = const_cast<char*>(value->data());
    return bytes;
  }
  throw Failure(fmt::format("the kernel's code takes the image '{}' for a pointer", printable(object.name)));
}

MappedObject MemoryMap::carve(Window& window, AddressSpace space, std::uint64_t size, std::uint64_t alignment) const {
  const bool is_local = space == AddressSpace::local;
  const std::uint64_t limit = is_local ? max_local_bytes : max_private_bytes;
  if (size > limit - window.bytes) {
    throw Failure(fmt::format("the simulator has at most {} of {} memory", counted(limit, "byte"),
                              is_local ? "local" : "private"));
  }
  const std::uint64_t wrap = is_local ? launch_.local_memory_wrap : UINT64_MAX;
  const MappedObject object{.place = window.bytes,
                            .address = round_up(window.next_address, std::max(alignment, argument_alignment)),
                            .end = static_cast<std::int64_t>(std::min(size, wrap - std::min(wrap, window.bytes))),
                            .space = space,
                            .outer_end = static_cast<std::int64_t>(size)};
  // Private memory is interleaved by words, and local memory is moved by cache lines.
  window.bytes = round_up<std::uint64_t>(window.bytes + size, is_local ? 64 : sizeof(std::uint32_t));
  window.next_address = object.address + 2 * size + address_gap;
  return object;
}

void MemoryMap::place_neighbours() const {
  std::uint64_t place = 0;
  for (const Argument& argument : launch_.arguments) {
    const auto* pointer = std::get_if<PointerArgument>(&argument);
    const auto is_same = [&](const Neighbour& other) { return other.allocation->data == pointer->allocation.data; };
    if (pointer != nullptr && pointer->allocation.size != 0 && std::ranges::none_of(neighbours_, is_same)) {
      neighbours_.push_back({&pointer->allocation, place});
      place += round_up(pointer->allocation.size, launch_.buffer_spacing);
    }
  }
}

char* MemoryMap::byte_of_neighbour(const MappedObject& object, std::int64_t offset) const {
  if (launch_.buffer_spacing == 0 || object.data == nullptr) {
    return nullptr;
  }
  std::call_once(placing_, [this] { place_neighbours(); });
  const auto own = std::ranges::find(neighbours_, object.data + object.first,
                                     [](const Neighbour& each) { return each.allocation->data; });
  if (own == neighbours_.end()) {
    return nullptr;
  }
  const std::uint64_t place = own->place + offset - object.first;
  for (const Neighbour& other : neighbours_) {
    if (&other != &*own && place - other.place < other.allocation->size) {
      return other.allocation->data + (place - other.place);
    }
  }
  return nullptr;
}

// In order of address. Where one lies within another, a pointer may have come from either, so the larger is taken.
std::vector<MemoryMap::Extent> MemoryMap::index_addresses(std::size_t count) const {
  std::vector<Extent> extents;
  for (std::uint32_t allocation = 0; allocation < count; ++allocation) {
    const MappedObject& object = (*this)[allocation];
    extents.push_back({object.address + object.first, object.address + object.end, allocation});
  }
  std::ranges::sort(extents, {}, [&](const Extent& extent) {
    return std::tuple(extent.start, ~extent.end, (*this)[extent.allocation].space, extent.allocation);
  });
  std::vector<Extent> outermost;
  for (const Extent& extent : extents) {
    if (extent.start != extent.end && (outermost.empty() || extent.end > outermost.back().end)) {
      outermost.push_back(extent);
    }
  }
  return outermost;
}

const MappedObject& MemoryMap::other_object(std::uint32_t allocation) const {
  if (shadows_ != nullptr && allocation >= shadow_allocation_bit) {
    return shadows_->of_allocation(allocation - shadow_allocation_bit);
  }
  const std::size_t index = allocation - objects_.size();
  return has_others_ && index < others_.size() ? others_[index] : objects_[null_allocation];
}

void MemoryMap::add_other_objects() const {
  for (const std::vector<Allocation>& allocations : {launch_.variables, launch_.list_reachable()}) {
    for (const Allocation& allocation : allocations) {
      others_.push_back(map_allocation(allocation, 0));
    }
  }
  has_others_ = true;
  all_extents_ = index_addresses(objects_.size() + others_.size());
}

std::uint32_t MemoryMap::find(std::uint64_t address) const {
  const auto nearest_in = [address](const std::vector<Extent>& extents, std::uint64_t furthest) {
    const auto above = std::ranges::upper_bound(extents, address, {}, &Extent::start);
    std::uint32_t nearest = null_allocation;
    if (above != extents.end() && above->start - address < furthest) {
      nearest = above->allocation;
      furthest = above->start - address;
    }
    return above != extents.begin() && address - std::min(address, above[-1].end - 1) <= furthest ? above[-1].allocation
                                                                                                  : nearest;
  };
  if (const std::uint32_t own = nearest_in(own_extents_, 0); own != null_allocation || address == 0) {
    return own;
  }
  std::call_once(listing_, [this] { add_other_objects(); });
  return nearest_in(all_extents_, furthest_stray);
}

std::optional<std::string_view> MemoryMap::text_at(std::uint64_t address) const {
  const MappedObject& object = (*this)[find(address)];
  const auto offset = static_cast<std::int64_t>(address - object.address);
  if (object.data == nullptr || !object.allows(offset, 1, false)) {
    return std::nullopt;
  }
  const char* text = object.data + offset;
  return std::string_view(text, strnlen(text, std::min<std::uint64_t>(object.end - offset, max_printed_bytes)));
}

}  // namespace clmimic::sim
