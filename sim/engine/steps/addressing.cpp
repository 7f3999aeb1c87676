#include "sim/engine/steps/addressing.hpp"

namespace clmimic::sim {

bool transfer_lane(const Access& access, const Fragment& fragment, const ActiveChunk& chunk, unsigned lane, char* bytes,
                   bool writes) {
  const std::uint32_t allocation = fragment.column(access.allocation).in<std::uint32_t>(chunk)[lane];
  const MappedObject& object = fragment.job().memory[allocation];
  const std::int64_t offset =
      lane_offset(access.offset, uniform_offset(access.offset, fragment), fragment, chunk, lane);
  if (!object.allows(offset, access.bytes, access.writes)) {
    fragment.batch().observations->add_fault({.item = fragment.work_item(chunk, lane),
                                              .site = access.site,
                                              .writes = access.writes,
                                              .object = allocation,
                                              .offset = offset,
                                              .bytes = access.bytes});
    std::memset(bytes, 0, access.bytes);
    return false;
  }
  if (object.space != AddressSpace::private_memory) {
    char* memory = origin_of(object, fragment, chunk.index * chunk_lanes + lane) + offset;
    std::memcpy(writes ? memory : bytes, writes ? bytes : memory, access.bytes);
    return true;
  }
  char* own = fragment.private_memory(chunk) + lane * private_word;
  for (std::uint32_t index = 0; index < access.bytes; ++index) {
    char& memory = own[interleaved(object.place + static_cast<std::uint64_t>(offset) + index)];
    (writes ? memory : bytes[index]) = writes ? bytes[index] : memory;
  }
  return true;
}

void transfer_lanes(const Access& access, const Fragment& fragment, const ActiveChunk& chunk, char* bytes) {
  for_each_lane(chunk.mask, [&](unsigned lane) {
    transfer_lane(access, fragment, chunk, lane, bytes + std::size_t{lane} * access.bytes, access.writes);
  });
}

}  // namespace clmimic::sim
