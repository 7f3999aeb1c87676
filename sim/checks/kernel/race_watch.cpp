#include "sim/checks/kernel/race_watch.hpp"

#include "sim/checks/kernel/check_steps.hpp"
#include "sim/checks/kernel/places.hpp"

namespace clmimic::sim {
namespace {

std::uint64_t address_of(const Place& place, const Job& job, std::uint32_t group) {
  const MappedObject& object = *place.object;
  const std::uint64_t origin = object.space == AddressSpace::local
                                   ? std::uint64_t{group} * job.local_stride + object.place
                                   : reinterpret_cast<std::uintptr_t>(object.data);
  return origin + place.offset;
}

// Joins it to the last one if it carries on where that ends.
[[gnu::always_inline]] inline void append(std::vector<Touch>& touches, const Touch touch) {
  if (!touches.empty() && touch.mask == all_lanes && touch.pattern == Pattern::consecutive) {
    Touch& last = touches.back();
    const std::uint32_t lanes = last.chunks * chunk_lanes;
    if (last.item + lanes == touch.item && last.address + std::uint64_t{lanes} * touch.bytes == touch.address &&
        last.mask == all_lanes && last.pattern == Pattern::consecutive && last.chunks < max_chunks &&
        last.access == touch.access && last.stamp == touch.stamp && last.allocation == touch.allocation &&
        last.barrier_time == touch.barrier_time && last.any_barrier_time == touch.any_barrier_time &&
        last.wave_time == touch.wave_time) {
      ++last.chunks;
      return;
    }
  }
  touches.emplace_back() = touch;
}

}  // namespace

void RaceWatch::prepare(const BatchState& batch, RaceLog& log) {
  batch_ = &batch;
  check_ = batch.job->races;
  global_log_ = &log;
  local_shadow_.clear();
  local_log_.clear();
  groups_.clear();
}

void RaceWatch::start() {
  const Job& job = *batch_->job;
  if (Handovers* handovers = check_->handovers()) {
    for (const Group& group : groups_) {
      handovers->finish_group(group.first_item >> check_->numbers().local_id_bits());
    }
  }
  groups_.resize(batch_->groups);
  const auto& ids = batch_->group_ids;
  for (std::size_t place = 0; place < groups_.size(); ++place) {
    groups_[place] = {check_->numbers().first_of_group({ids[0][place], ids[1][place], ids[2][place]})};
  }
  wave_times_.assign(job.traits.uses_waves ? std::size_t{job.packing.slices} * job.packing.chunks : 0, 0);
  now_ = 0;
  fences_ = {};
  is_now_used_ = false;
}

std::uint32_t RaceWatch::tick() {
  now_ += std::exchange(is_now_used_, false) ? 1 : 0;
  return now_;
}

std::uint32_t RaceWatch::item_of_lane_zero(const Fragment& fragment, std::uint32_t chunk, std::uint32_t group) const {
  const Packing& packing = fragment.job().packing;
  return groups_[group].first_item + fragment.slice() * packing.slice_size + chunk * std::uint32_t{chunk_lanes} -
         group * packing.slice_lanes;
}

std::size_t RaceWatch::wave_index(const Fragment& fragment, std::uint32_t chunk) const {
  return std::size_t{fragment.slice()} * batch_->job->packing.chunks + chunk;
}

void RaceWatch::pass_barrier(std::uint32_t first, std::uint32_t end, std::uint32_t flags) {
  flags |= (fences_.local != 0 ? local_fence : 0) | (fences_.global != 0 ? global_fence : 0);
  flags &= fences_.for_other_groups != 0 ? ~group_scoped_fence : UINT32_MAX;
  if (end == groups_.size()) {
    fences_ = {};
  }
  const std::uint32_t time = tick();
  for (Group& group : std::span(groups_).subspan(first, end - first)) {
    group.barriers.raise(flags, time);
    group.releasing_barriers.raise(flags, time);
    group.last_barrier = time;
    if (Handovers* handovers = check_->handovers()) {
      handovers->pass_barrier(group.first_item >> check_->numbers().local_id_bits(), flags);
    }
  }
}

// Some of a wave's lanes may be elsewhere, and they count as having passed it.
void RaceWatch::pass_wave_barrier(const Fragment& fragment) {
  const std::uint32_t time = tick();
  for (const ActiveChunk& chunk : fragment.active()) {
    wave_times_[wave_index(fragment, chunk.index)] = time;
    // Hand-overs know no waves, so for them it stands for a barrier of the whole group.
    if (Handovers* handovers = check_->handovers()) {
      Group& group = groups_[fragment.job().group_places()[chunk.index * chunk_lanes]];
      group.releasing_barriers.raise(strongest_fence, time);
      handovers->pass_barrier(group.first_item >> check_->numbers().local_id_bits(), strongest_fence);
    }
  }
}

void RaceWatch::pass_fence(const Fragment& fragment, std::uint32_t flags) {
  fences_.raise(flags, 1);
  Handovers* handovers = check_->handovers();
  if (handovers == nullptr) {
    return;
  }
  const std::uint32_t time = (flags & releasing_fence) != 0 ? tick() : now_;
  for (const ActiveChunk& chunk : fragment.active()) {
    fragment.job().for_each_group_in(chunk.index, chunk.mask, [&](std::uint32_t group, unsigned lanes) {
      const std::uint32_t item = item_of_lane_zero(fragment, chunk.index, group);
      for_each_lane(lanes, [&](unsigned lane) { handovers->pass_fence(item + lane, flags, time); });
    });
  }
}

void RaceWatch::pass_atomic(const Fragment& fragment, const Access& access) {
  for (const Place& place : Places(access, {0, access.bytes}, fragment)) {
    fragment.job().for_each_group_in(place.chunk, place.mask, [&](std::uint32_t group, unsigned lanes) {
      // No address of the host's has its top bit set.
      const std::uint64_t of_group = (std::uint64_t{groups_[group].first_item} | 1ULL << 35U) << 28U;
      const std::uint64_t start =
          address_of(place, fragment.job(), group) | (place.object->space == AddressSpace::local ? of_group : 0);
      const std::uint32_t item = item_of_lane_zero(fragment, place.chunk, group);
      for_each_lane(lanes, [&](unsigned lane) {
        check_->handovers()->pass_atomic(item + lane, start + place.offset_of(lane, access.bytes), access.writes,
                                         groups_[group].releasing_barriers);
      });
    });
  }
}

void RaceWatch::log_part(const Fragment& fragment, const Access& access, AccessPart part, Touch touch) {
  const Job& job = fragment.job();
  for (const Place& place : Places(access, part, fragment)) {
    const bool is_local = place.object->space == AddressSpace::local;
    if (!is_local && !job.plan.race_sites.watches_global_memory) {
      continue;
    }
    TouchLog& log = is_local ? local_log_ : global_log_->entries();
    touch.wave_time = wave_times_.empty() ? 0 : wave_times_[wave_index(fragment, place.chunk)];
    touch.allocation = place.allocation;
    touch.pattern = place.pattern;
    if (place.pattern == Pattern::scattered) {
      touch.offsets = static_cast<std::uint32_t>(log.offsets.size());
      log.offsets.push_back(*place.offsets);
    }
    job.for_each_group_in(
        place.chunk, place.mask, [&](std::uint32_t group, unsigned lanes) __attribute__((always_inline)) {
          touch.address = address_of(place, job, group);
          touch.item = item_of_lane_zero(fragment, place.chunk, group);
          touch.barrier_time = is_local ? groups_[group].barriers.local : groups_[group].barriers.global;
          touch.any_barrier_time = groups_[group].last_barrier;
          touch.mask = static_cast<ChunkMask>(lanes);
          append(log.touches, touch);
        });
  }
}

void RaceWatch::watch(const Fragment& fragment, std::uint32_t access_index) {
  // Half a million barriers into a batch, the cells have no room for the time.
  if (now_ > Cell::last_time) {
    return;
  }
  const Job& job = fragment.job();
  const Access& access = job.plan.accesses[access_index];
  const AccessKind kind = job.plan.race_sites.kinds[access_index];
  // Programs for OpenCL 1.x read what was handed over through a volatile pointer, in place of a second fence.
  if (access.is_volatile && access.reads && check_->handovers() != nullptr) {
    pass_fence(fragment, acquiring_fence);
  }
  is_now_used_ = true;
  const std::uint32_t stamp = now_ << Cell::time_shift | job.plan.race_sites.numbers[access_index] |
                              (kind == AccessKind::read ? Cell::was_read : 0) |
                              (kind == AccessKind::atomic_update ? Cell::was_updated : 0);
  for (const AccessPart part : access.used_parts) {
    log_part(fragment, access, part,
             {.stamp = stamp, .access = access_index, .bytes = static_cast<std::uint8_t>(part.bytes), .kind = kind});
  }
  if (!local_log_.touches.empty()) {
    detect_races(local_log_.touches, local_log_.offsets.data(), local_shadow_,
                 {job, check_->numbers(), check_->handovers(), *batch_->observations, false});
    local_log_.clear();
  }
  global_log_->check_if_due();
}

const Step* race_step(const Step* step, Fragment& fragment) {
  fragment.batch().races->watch(fragment, step->detail);
  return step + 1;
}

const Step* handover_step(const Step* step, Fragment& fragment) {
  fragment.batch().races->pass_atomic(fragment, fragment.job().plan.accesses[step->detail]);
  return step + 1;
}

const Step* fence_step(const Step* step, Fragment& fragment) {
  fragment.batch().races->pass_fence(fragment, fragment.job().plan.services[step->detail].detail);
  return step + 1;
}

const Step* wave_barrier_step(const Step* step, Fragment& fragment) {
  fragment.batch().races->pass_wave_barrier(fragment);
  return step + 1;
}

}  // namespace clmimic::sim
