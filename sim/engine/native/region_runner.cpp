#include "sim/engine/native/region_runner.hpp"

#include <algorithm>

#include "sim/checks/kernel/shadow_bits.hpp"

namespace clmimic::sim {
namespace {

// In the work of one lane's instructions. Machine code that falls back more often than this is slower than the steps.
constexpr std::int64_t cost_of_fallback = 1500;
constexpr std::int64_t greatest_debt = 2000 * cost_of_fallback;

RegionObject region_object_of(const MappedObject& object) {
  const bool is_hosts = object.space != AddressSpace::local && object.space != AddressSpace::private_memory;
  const std::uint64_t origin = is_hosts ? reinterpret_cast<std::uintptr_t>(object.data) : object.place;
  RegionObject described{
      .start = origin + object.first, .first = object.first, .address = object.address + object.first};
  const auto allow = [&](MemoryKind kind, bool is_allowed) {
    described.sizes[static_cast<std::size_t>(kind)] = is_allowed ? object.size() : 0;
  };
  allow(MemoryKind::readable, is_hosts);
  allow(MemoryKind::writable, is_hosts && object.space != AddressSpace::constant);
  allow(MemoryKind::local, object.space == AddressSpace::local);
  allow(MemoryKind::interleaved, object.space == AddressSpace::private_memory);
  return described;
}

template <typename Lane>
using LanesOf = std::array<Lane, chunk_lanes>;

// Exchanges what is staged with what its slot holds. A uniform slot has its value in every lane.
template <typename Lane>
void swap_lanes(RegionCall::Staged& staged, const Fragment& fragment, Slot slot, std::uint32_t chunk,
                std::uint64_t lanes) {
  auto* own = reinterpret_cast<LanesOf<Lane>*>(staged.room.data());
  char* place = fragment.frame() + slot.offset;
  if (slot.is_uniform()) {
    const Lane value = std::exchange(own->front(), fragment.uniform<Lane>(slot));
    return reinterpret_cast<LanesOf<Lane>*>(place)->fill(value);
  }
  for (; lanes != 0; lanes >>= chunk_lanes, ++chunk, ++own) {
    auto& held = *reinterpret_cast<LanesOf<Lane>*>(place + std::size_t{chunk} * fragment.job().chunk_bytes);
    held = std::exchange(*own, held);
  }
}

}  // namespace

const Step* region_step(const Step* step, Fragment& fragment) { return fragment.batch().regions->run(step, fragment); }

void RegionRunner::prepare(const BatchState& batch) {
  const Job& job = *batch.job;
  native_ = job.translation->result();
  objects_.assign(2 * job.code.objects.size(), {});
  for (std::uint32_t allocation = 0; allocation < job.code.objects.size(); ++allocation) {
    for (const std::uint32_t number : {allocation, allocation | shadow_allocation_bit}) {
      objects_[object_index_of(number)] = region_object_of(job.memory[number]);
    }
  }
  interpret = interpret_for;
  chunk_bytes = job.chunk_bytes;
  private_offset = job.plan.register_bytes;
  chunks = job.packing.chunks;
  exits = exits_.front().data();
  objects = objects_.data();
  object_count = objects_.size();
  local_memory = batch.local_memory;
  local_offsets = job.local_offsets();
}

const Step* RegionRunner::run(const Step* step, Fragment& fragment) {
  if (native_ == nullptr) {
    prepare(fragment.batch());
  }
  const NativePlan::Entry& entry = *native_->entry_at[step - native_->steps.data()];
  const std::int64_t debt = entry.debt.load(std::memory_order_relaxed);
  const TracingBudget& tracing = fragment.batch().tracing;
  const bool must_trace =
      (entry.skips_tracing[0] && tracing.may_trace(false)) || (entry.skips_tracing[1] && tracing.may_trace(true));
  if (debt > greatest_debt || must_trace || fragment.has_lanes_waiting_before(entry.end)) [[unlikely]] {
    return fragment.job().plan.steps[entry.first].run(step, fragment);
  }
  fragment_ = &fragment;
  frame = fragment.frame();
  active = fragment.active_lanes().data();
  const std::uint32_t taken = entry.function(this);
  fragment.batch().observations->work += work;
  if (fallbacks_ != 0 || debt > 0) [[unlikely]] {
    const std::uint64_t gain = std::max(work, std::uint64_t{entry.end - entry.first} * fragment.active_lane_count());
    // An update that another thread loses only delays the verdict.
    entry.debt.store(debt + static_cast<std::int64_t>(std::exchange(fallbacks_, 0) * cost_of_fallback -
                                                      std::min<std::uint64_t>(gain, INT64_MAX / 2)),
                     std::memory_order_relaxed);
    if (failure_) {
      std::rethrow_exception(std::exchange(failure_, nullptr));
    }
  }
  return leave(entry, taken);
}

const Step* RegionRunner::leave(const NativePlan::Entry& entry, std::uint32_t taken) {
  if (std::has_single_bit(taken)) {
    const auto exit = static_cast<std::size_t>(std::countr_zero(taken));
    exits_[exit] = {};
    return entry.exits[exit] == NativePlan::no_step ? fragment_->resume_waiting() : fragment_->go_to(entry.exits[exit]);
  }
  for_each_lane(taken, [&](unsigned exit) {
    const LaneSet leaving = std::exchange(exits_[exit], {});
    if (entry.exits[exit] != NativePlan::no_step) {
      LaneSet& waiting = fragment_->waiting_at(entry.exits[exit]);
      std::ranges::transform(waiting, leaving, waiting.begin(), std::bit_or<ChunkMask>());
    }
  });
  return fragment_->resume_waiting();
}

void RegionRunner::interpret_for(RegionCall& call, std::uint32_t access, std::uint32_t chunk,
                                 std::uint64_t lanes) noexcept {
  auto& runner = static_cast<RegionRunner&>(call);
  ++runner.fallbacks_;
  try {
    runner.fall_back(runner.native_->fallbacks[access], chunk, lanes);
  } catch (...) {
    runner.failure_ = std::current_exception();
  }
}

// The slots are only borrowed, since machine code may have yet to read what they hold.
void RegionRunner::fall_back(const NativePlan::Fallback& fallback, std::uint32_t chunk, std::uint64_t lanes) {
  const auto swap = [&](const NativePlan::Fallback::Staged& value) {
    (value.width == Width::wide ? swap_lanes<std::uint64_t>
                                : swap_lanes<std::uint32_t>)(staged[value.place], *fragment_, value.slot, chunk, lanes);
  };
  std::ranges::for_each(fallback.values, swap);
  fragment_->run_for_unit(fallback.steps, chunk, lanes);
  std::for_each(fallback.values.rbegin(), fallback.values.rend(), swap);
}

}  // namespace clmimic::sim
