// The check that goes before an access, on a device that needs it to be aligned.

#include "sim/engine/steps/addressing.hpp"
#include "sim/engine/steps/steps.hpp"

namespace clmimic::sim {
namespace {

// The low bits of every active lane's address, or of something with the same alignment.
std::uint64_t address_bits(const Access& access, const Fragment& fragment, std::int64_t base) {
  std::uint64_t bits = fragment.job().memory[fragment.uniform<std::uint32_t>(access.allocation)].address + base;
  if (access.offset.index && access.offset.index->scale % access.alignment != 0) {
    for (const ActiveChunk& chunk : fragment.active()) {
      for_each_lane(chunk.mask, [&](unsigned lane) { bits |= lane_offset(access.offset, 0, fragment, chunk, lane); });
    }
  }
  return bits;
}

void check_lane(const Access& access, const Fragment& fragment, const ActiveChunk& chunk, unsigned lane,
                std::int64_t base) {
  const std::uint32_t allocation = fragment.column(access.allocation).in<std::uint32_t>(chunk)[lane];
  const MappedObject& object = fragment.job().memory[allocation];
  const std::int64_t offset = lane_offset(access.offset, base, fragment, chunk, lane);
  const std::uint64_t address = object.address + offset;
  if (address % access.alignment == 0 || !fragment.job().launch.faults.in(object.space).needs_alignment) {
    return;
  }
  Observations& observations = *fragment.batch().observations;
  observations.add_fault({.item = fragment.work_item(chunk, lane),
                          .site = access.site,
                          .writes = access.writes,
                          .object = allocation,
                          .offset = offset,
                          .bytes = access.bytes,
                          .missed_alignment = access.alignment});
  observations.add_device_fault(address);
}

}  // namespace

const Step* alignment_step(const Step* step, Fragment& fragment) {
  const Access& access = fragment.job().plan.accesses[step->detail];
  const std::int64_t base = uniform_offset(access.offset, fragment);
  if (!access.allocation.is_uniform() || address_bits(access, fragment, base) % access.alignment != 0) {
    for (const ActiveChunk& chunk : fragment.active()) {
      for_each_lane(chunk.mask, [&](unsigned lane) { check_lane(access, fragment, chunk, lane, base); });
    }
  }
  return step + 1;
}

}  // namespace clmimic::sim
