// Accesses whose address is no multiple of what their type promises.

#include "sim/checks/kernel/check_steps.hpp"
#include "sim/engine/steps/addressing.hpp"

namespace clmimic::sim {
namespace {

// A bit that is clear here is clear in every lane, whether it is active or not.
template <typename T>
std::uint64_t bits_of_indices(Slot slot, const Fragment& fragment) {
  T bits = 0;
  for (const ActiveChunk& chunk : fragment.active()) {
    const T* indices = fragment.column(slot).in<T>(chunk);
    if (chunk.mask != all_lanes) {
      for_each_lane(chunk.mask, [&](unsigned lane) { bits |= indices[lane]; });
      continue;
    }
#pragma omp simd reduction(| : bits)
    for (std::size_t lane = 0; lane < chunk_lanes; ++lane) {
      bits |= indices[lane];
    }
  }
  return bits;
}

bool is_plainly_aligned(const Access& access, const Fragment& fragment, std::int64_t base) {
  if (!access.allocation.is_uniform()) {
    return false;
  }
  std::uint64_t bits = fragment.job().memory[fragment.uniform<std::uint32_t>(access.allocation)].address + base;
  if (const std::optional<Term>& index = access.offset.index; index && index->scale % access.alignment != 0) {
    bits |= index->scale * (index->kind == Term::Kind::wide ? bits_of_indices<std::uint64_t>(index->slot, fragment)
                                                            : bits_of_indices<std::uint32_t>(index->slot, fragment));
  }
  return bits % access.alignment == 0;
}

void check_lane(const Access& access, const Fragment& fragment, const ActiveChunk& chunk, unsigned lane,
                std::int64_t base) {
  const std::uint32_t allocation = fragment.column(access.allocation).in<std::uint32_t>(chunk)[lane];
  const MappedObject& object = fragment.job().memory[allocation];
  const std::int64_t offset = lane_offset(access.offset, base, fragment, chunk, lane);
  const std::uint64_t address = object.address + offset;
  // A pointer to nothing is a finding of its own.
  if (address % access.alignment == 0 || object.space == AddressSpace::generic) {
    return;
  }
  Observations& observations = *fragment.batch().observations;
  observations.add_fault({.kind = Fault::Kind::misaligned,
                          .item = fragment.work_item(chunk, lane),
                          .site = access.site,
                          .writes = access.writes,
                          .object = allocation,
                          .offset = offset,
                          .bytes = access.bytes,
                          .variant = access.alignment});
  const FaultRules& rules = fragment.job().launch.faults;
  const std::uint32_t needed = std::min(access.alignment, rules.greatest_alignment);
  if (rules.in(object.space).needs_alignment && needed >= std::max(rules.least_alignment, 1U) &&
      address % needed != 0) {
    observations.add_device_fault(address);
  }
}

}  // namespace

const Step* alignment_step(const Step* step, Fragment& fragment) {
  const Access& access = fragment.job().plan.accesses[step->detail];
  const std::int64_t base = uniform_offset(access.offset, fragment);
  if (!is_plainly_aligned(access, fragment, base)) {
    for (const ActiveChunk& chunk : fragment.active()) {
      for_each_lane(chunk.mask, [&](unsigned lane) { check_lane(access, fragment, chunk, lane, base); });
    }
  }
  return step + 1;
}

}  // namespace clmimic::sim
