#include "sim/engine/steps/addressing.hpp"

namespace clmimic::sim {

bool transfer_lane(const Access& access, const Fragment& fragment, const ActiveChunk& chunk, unsigned lane, char* bytes,
                   bool writes) {
  const std::uint32_t allocation = fragment.column(access.allocation).in<std::uint32_t>(chunk)[lane];
  const MappedObject& object = fragment.job().memory[allocation];
  const std::int64_t offset =
      lane_offset(access.offset, uniform_offset(access.offset, fragment), fragment, chunk, lane);
  const bool is_allowed = object.allows(offset, access.bytes, access.writes);
  if (is_allowed && object.space != AddressSpace::private_memory) {
    char* memory = origin_of(object, fragment, chunk.index * chunk_lanes + lane) + offset;
    std::memcpy(writes ? memory : bytes, writes ? bytes : memory, access.bytes);
    return true;
  }
  for (std::uint32_t index = 0; index < access.bytes; ++index) {
    const std::uint64_t place = static_cast<std::uint64_t>(offset) + index;
    if (!object.allows(static_cast<std::int64_t>(place), 1, writes)) {
      bytes[index] = 0;
      continue;
    }
    char& memory =
        object.space == AddressSpace::private_memory
            ? fragment.private_memory(chunk)[lane * private_word + interleaved(object.place + place)]
            : origin_of(object, fragment, chunk.index * chunk_lanes + lane)[static_cast<std::int64_t>(place)];
    (writes ? memory : bytes[index]) = writes ? bytes[index] : memory;
  }
  if (!is_allowed) {
    fragment.batch().observations->add_fault({.item = fragment.work_item(chunk, lane),
                                              .site = access.site,
                                              .writes = access.writes,
                                              .object = allocation,
                                              .offset = offset,
                                              .bytes = access.bytes});
  }
  return is_allowed;
}

void transfer_lanes(const Access& access, const Fragment& fragment, const ActiveChunk& chunk, char* bytes) {
  for_each_lane(chunk.mask, [&](unsigned lane) {
    transfer_lane(access, fragment, chunk, lane, bytes + std::size_t{lane} * access.bytes, access.writes);
  });
}

}  // namespace clmimic::sim
