#include "sim/engine/steps/addressing.hpp"

#include "sim/engine/steps/steps.hpp"

namespace clmimic::sim {

namespace {

bool is_noticed(const FaultRules& rules, const MappedObject& object, std::int64_t offset, const Access& access) {
  if (object.space == AddressSpace::generic) {
    return rules.notices_null;
  }
  const FaultRules::InSpace& limits = rules.in(object.space);
  offset = limits.has_narrow_addresses ? static_cast<std::int32_t>(offset) : offset;
  const auto distance = [](std::int64_t from, std::int64_t to) {
    return static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
  };
  const std::int64_t last_start = object.outer_end - access.bytes;
  return (offset < object.outer_first && distance(offset, object.outer_first) > limits.before) ||
         (offset > last_start && distance(last_start, offset) > limits.past) ||
         (access.writes && object.space == AddressSpace::constant && rules.notices_constant_writes);
}

char& byte_at(const MappedObject& object, std::int64_t offset, const Fragment& fragment, const ActiveChunk& chunk,
              unsigned lane) {
  const std::uint64_t place = object.place + offset;
  if (object.space == AddressSpace::private_memory) {
    return fragment.private_memory(chunk)[lane * private_word + interleaved(place)];
  }
  char* origin = origin_of(object, fragment, chunk.index * chunk_lanes + lane);
  return object.space == AddressSpace::local ? (origin - object.place)[place % fragment.job().launch.local_memory_wrap]
                                             : origin[offset];
}

}  // namespace

bool transfer_lane(const Access& access, const Fragment& fragment, const ActiveChunk& chunk, unsigned lane, char* bytes,
                   bool writes) {
  const std::uint32_t allocation = fragment.column(access.allocation).in<std::uint32_t>(chunk)[lane];
  const MappedObject& object = fragment.job().memory[allocation];
  std::int64_t offset = lane_offset(access.offset, uniform_offset(access.offset, fragment), fragment, chunk, lane);
  if (fragment.job().launch.has_narrow_addresses) {
    const std::int64_t wrapped =
        object.first + static_cast<std::uint32_t>(static_cast<std::uint64_t>(offset) - object.first);
    offset = wrapped < object.end ? wrapped : offset;
  }
  const bool is_allowed = object.allows(offset, access.bytes, access.writes);
  if (!is_allowed && access.is_shadow) {
    // The kernel's own access is the mistake, and what it reads counts as set.
    std::memset(bytes, static_cast<std::uint8_t>(object.address), writes ? 0 : access.bytes);
    return false;
  }
  if (is_allowed && object.space != AddressSpace::private_memory) {
    char* memory = origin_of(object, fragment, chunk.index * chunk_lanes + lane) + offset;
    std::memcpy(writes ? memory : bytes, writes ? bytes : memory, access.bytes);
    return true;
  }
  for (std::uint32_t index = 0; index < access.bytes; ++index) {
    const auto place = static_cast<std::int64_t>(static_cast<std::uint64_t>(offset) + index);
    char* memory = object.reaches(place, writes) ? &byte_at(object, place, fragment, chunk, lane)
                                                 : fragment.job().memory.byte_of_neighbour(object, place);
    if (memory == nullptr) {
      bytes[index] = 0;
    } else {
      (writes ? *memory : bytes[index]) = writes ? bytes[index] : *memory;
    }
  }
  if (!is_allowed) {
    fragment.batch().observations->add_fault({.item = fragment.work_item(chunk, lane),
                                              .site = access.site,
                                              .writes = access.writes,
                                              .object = allocation,
                                              .offset = offset,
                                              .bytes = access.bytes});
    if (is_noticed(fragment.job().launch.faults, object, offset, access)) {
      fragment.batch().observations->add_device_fault(object.address + offset);
    }
  }
  return is_allowed;
}

void transfer_lanes(const Access& access, const Fragment& fragment, const ActiveChunk& chunk, char* bytes) {
  for_each_lane(chunk.mask, [&](unsigned lane) {
    transfer_lane(access, fragment, chunk, lane, bytes + std::size_t{lane} * access.bytes, access.writes);
  });
}

const Step* first_lanes_store_step(const Step* step, Fragment& fragment) {
  const Job& job = fragment.job();
  const Access& access = job.plan.accesses[step->detail];
  const std::size_t lane_bytes = std::max<std::size_t>(access.element_bytes, sizeof(std::uint32_t));
  // The first lane of the next wave, or of the next group.
  std::uint32_t next = 0;
  for (const ActiveChunk& chunk : fragment.active()) {
    for_each_lane(chunk.mask, [&](unsigned lane) {
      const auto place = static_cast<std::uint32_t>(chunk.index * chunk_lanes + lane);
      if (place < next) {
        return;
      }
      const std::uint32_t in_group = place % job.packing.slice_lanes;
      next = place - in_group + std::min((in_group | (job.code.wave_width - 1)) + 1, job.packing.slice_lanes);
      std::array<char, max_access_elements * sizeof(std::uint64_t)> bytes{};
      for (std::size_t element = 0; element * access.element_bytes < access.bytes; ++element) {
        std::memcpy(&bytes[element * access.element_bytes],
                    fragment.column(access.elements[element]).in<char>(chunk) + lane * lane_bytes,
                    access.element_bytes);
      }
      transfer_lane(access, fragment, chunk, lane, bytes.data(), true);
    });
  }
  return step + 1;
}

}  // namespace clmimic::sim
