#include "sim/engine/memory_map.hpp"

#include <algorithm>
#include <cstring>

#include "icd/report.hpp"

namespace clmimic::sim {
namespace {

constexpr std::uint64_t max_private_bytes = 4U << 20U;
constexpr std::uint64_t max_local_bytes = 32U << 20U;
// Enough for any type.
constexpr std::uint64_t argument_alignment = 128;
constexpr std::uint64_t address_gap = 4096;

std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) { return (value + unit - 1) / unit * unit; }

MappedObject map_allocation(const Allocation& allocation, std::uint64_t offset) {
  const auto origin = static_cast<std::int64_t>(std::min(offset, allocation.size));
  return {.data = allocation.data + origin,
          .address = allocation.address + origin,
          .first = -origin,
          .end = static_cast<std::int64_t>(allocation.size) - origin,
          .space = allocation.data == nullptr ? AddressSpace::generic : allocation.space};
}

}  // namespace

MemoryMap::MemoryMap(const KernelCode& code, const Launch& launch, bool looks_up_addresses) {
  objects_.reserve(code.objects.size());
  for (const MemoryObject& object : code.objects) {
    objects_.push_back(map(object, launch));
  }
  if (looks_up_addresses) {
    for (const std::vector<Allocation>* others : {&launch.variables, &launch.reachable}) {
      for (const Allocation& allocation : *others) {
        objects_.push_back(map_allocation(allocation, 0));
      }
    }
  }
  if (looks_up_addresses || !code.printf_layouts.empty()) {
    index_addresses();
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

MappedObject MemoryMap::carve(Window& window, AddressSpace space, std::uint64_t size, std::uint64_t alignment) {
  const bool is_local = space == AddressSpace::local;
  const std::uint64_t limit = is_local ? max_local_bytes : max_private_bytes;
  if (size > limit - window.bytes) {
    throw Failure(fmt::format("the simulator has at most {} of {} memory", counted(limit, "byte"),
                              is_local ? "local" : "private"));
  }
  const MappedObject object{.place = window.bytes,
                            .address = round_up(window.next_address, std::max(alignment, argument_alignment)),
                            .end = static_cast<std::int64_t>(size),
                            .space = space};
  // Private memory is interleaved by words, and local memory is moved by cache lines.
  window.bytes = round_up(window.bytes + size, is_local ? 64 : sizeof(std::uint32_t));
  window.next_address = object.address + 2 * size + address_gap;
  return object;
}

// A pointer into a sub-buffer may have come from its parent, so the larger is taken.
void MemoryMap::index_addresses() {
  std::vector<std::uint32_t> all;
  for (std::uint32_t allocation = 0; allocation < objects_.size(); ++allocation) {
    if (objects_[allocation].size() != 0) {
      all.push_back(allocation);
    }
  }
  std::ranges::sort(all, {}, [&](std::uint32_t allocation) {
    return std::tuple(start_of(allocation), ~objects_[allocation].size(), objects_[allocation].space, allocation);
  });
  std::uint64_t covered_to = 0;
  for (const std::uint32_t allocation : all) {
    if (const std::uint64_t end = start_of(allocation) + objects_[allocation].size(); end > covered_to) {
      by_address_.push_back(allocation);
      covered_to = end;
    }
  }
}

std::uint32_t MemoryMap::find(std::uint64_t address) const {
  constexpr std::uint64_t furthest_stray = first_global_address / 512;
  const auto above =
      std::ranges::upper_bound(by_address_, address, {}, [&](std::uint32_t each) { return start_of(each); });
  std::uint32_t nearest = null_allocation;
  std::uint64_t distance = furthest_stray;
  if (above != by_address_.end() && start_of(*above) - address < distance) {
    nearest = *above;
    distance = start_of(*above) - address;
  }
  if (above != by_address_.begin() && address - start_of(above[-1]) <= objects_[above[-1]].size() + distance) {
    nearest = above[-1];
  }
  return nearest;
}

std::optional<std::string_view> MemoryMap::text_at(std::uint64_t address) const {
  const MappedObject& object = objects_[find(address)];
  const auto offset = static_cast<std::int64_t>(address - object.address);
  if (object.data == nullptr || !object.allows(offset, 1, false)) {
    return std::nullopt;
  }
  const char* text = object.data + offset;
  return std::string_view(text, strnlen(text, static_cast<std::size_t>(object.end - offset)));
}

}  // namespace clmimic::sim
