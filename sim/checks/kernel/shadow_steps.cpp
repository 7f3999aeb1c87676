#include "sim/checks/kernel/shadow_steps.hpp"

#include "sim/checks/kernel/shadow_bits.hpp"
#include "sim/checks/kernel/shadow_memory.hpp"
#include "sim/checks/kernel/shadowed_kernel.hpp"
#include "sim/engine/steps/addressing.hpp"

namespace clmimic::sim {
namespace {

// Junk can keep a loop going for billions of rounds, and nothing is reported until the launch ends.
constexpr std::uint32_t most_rounds_on_junk = 4096;

// The active lanes in which (shadow ^ key) & mask is not zero.
template <typename Lane>
unsigned unset_lanes(const Lane* shadows, Lane key, Lane mask, const ActiveChunk& chunk) {
  Lane any = 0;
#pragma omp simd reduction(| : any)
  for (std::size_t lane = 0; lane < chunk_lanes; ++lane) {
    any |= shadows[lane] ^ key;
  }
  unsigned lanes = 0;
  for_each_lane((any & mask) != 0 ? chunk.mask : 0,
                [&](unsigned lane) { lanes |= ((shadows[lane] ^ key) & mask) != 0 ? 1U << lane : 0; });
  return lanes;
}

const Step* check_set(const Step* step, Fragment& fragment) {
  const Service& service = fragment.job().plan.services[step->detail];
  if (step->operands[0].is_uniform() && fragment.uniform<std::uint32_t>(step->operands[0]) == 0) {
    return step + 1;
  }
  const Column shadows = fragment.column(step->operands[0]);
  UnsetSighting sighting;
  bool are_all_unset = true;
  for (const ActiveChunk& chunk : fragment.active()) {
    const unsigned lanes = unset_lanes(shadows.in<std::uint32_t>(chunk), 0U, UINT32_MAX, chunk);
    are_all_unset &= lanes == chunk.mask;
    for_each_lane(lanes, [&](unsigned lane) { sighting.add(fragment.work_item(chunk, lane)); });
  }
  if (sighting.count == 0) {
    return step + 1;
  }
  sighting.has_ended_items = are_all_unset && service.variant == static_cast<std::uint8_t>(UnsetUse::loop_exit) &&
                             ++fragment.rounds_on_junk > most_rounds_on_junk;
  fragment.batch().observations->unset.add(service.site, 0, sighting);
  return sighting.has_ended_items ? fragment.resume_waiting() : step + 1;
}

// Looks at the elements that a store is about to put into a shadow.
template <typename Lane>
class StoreWatch {
 public:
  StoreWatch(const Access& access, const Fragment& fragment)
      : access_(access),
        fragment_(fragment),
        memory_(fragment.job().memory),
        elements_(std::span(access.elements).first(access.bytes / access.element_bytes)),
        mask_(static_cast<Lane>(UINT64_MAX >> (64 - 8 * access.element_bytes))) {}

  void watch(bool stores) {
    const bool is_uniform = access_.allocation.is_uniform();
    const auto key =
        static_cast<Lane>(is_uniform ? memory_[fragment_.uniform<std::uint32_t>(access_.allocation)].address : 0);
    const bool is_same_throughout = is_uniform && std::ranges::all_of(elements_, &Slot::is_uniform);
    for (const ActiveChunk& chunk : fragment_.active()) {
      unsigned lanes = is_uniform ? 0 : chunk.mask;
      for (const Slot element : elements_) {
        lanes |= unset_lanes(fragment_.column(element).template in<Lane>(chunk), key, mask_, chunk);
      }
      if (lanes == 0 && is_same_throughout) {
        break;
      }
      for_each_lane(lanes, [&](unsigned lane) { watch_lane(chunk, lane, stores); });
    }
    finish_allocation();
  }

 private:
  void turn_to(std::uint32_t allocation) {
    finish_allocation();
    allocation_ = allocation;
    shadow_ = &memory_[allocation];
    object_ = &memory_[allocation ^ shadow_allocation_bit];
    has_announced_ = false;
  }

  void finish_allocation() {
    if (sighting_.count != 0) {
      fragment_.batch().observations->unset.add(access_.site, allocation_ ^ shadow_allocation_bit,
                                                std::exchange(sighting_, {}));
    }
  }

  void watch_lane(const ActiveChunk& chunk, unsigned lane, bool stores) {
    const std::uint32_t allocation = fragment_.column(access_.allocation).template in<std::uint32_t>(chunk)[lane];
    if (shadow_ == nullptr || allocation != allocation_) {
      turn_to(allocation);
    }
    Lane unset = 0;
    Lane spoilt = 0;
    for (const Slot element : elements_) {
      const Lane bits = (fragment_.column(element).template in<Lane>(chunk)[lane] ^ shadow_->address) & mask_;
      unset |= bits;
      spoilt |= spoilt_part(bits);
    }
    if (unset != 0 && shadow_->data != nullptr) {
      note(chunk, lane, spoilt != 0);
    }
    if (unset != 0 && stores) {
      Lane element = fragment_.column(elements_.front()).template in<Lane>(chunk)[lane];
      transfer_lane(access_, fragment_, chunk, lane, reinterpret_cast<char*>(&element), true);
    }
  }

  void note(const ActiveChunk& chunk, unsigned lane, bool is_spoilt) {
    if (!std::exchange(has_announced_, true)) {
      object_->shadow->expect_unset_from(to_word(object_->data + object_->first));
    }
    if (!is_spoilt) {
      return;
    }
    const std::int64_t offset =
        lane_offset(access_.offset, uniform_offset(access_.offset, fragment_), fragment_, chunk, lane);
    if (shadow_->allows(offset, access_.bytes, true)) {
      sighting_.add(fragment_.work_item(chunk, lane));
      sighting_.cover(offset, offset + access_.bytes);
    }
  }

  const Access& access_;
  const Fragment& fragment_;
  const MemoryMap& memory_;
  std::span<const Slot> elements_;
  Lane mask_;

  // For the allocation of the last lane.
  std::uint32_t allocation_ = 0;
  const MappedObject* shadow_ = nullptr;
  const MappedObject* object_ = nullptr;
  bool has_announced_ = false;
  UnsetSighting sighting_;
};

void watch_store(const Access& access, const Fragment& fragment, bool stores) {
  access.element_bytes == sizeof(std::uint64_t) ? StoreWatch<std::uint64_t>(access, fragment).watch(stores)
                                                : StoreWatch<std::uint32_t>(access, fragment).watch(stores);
}

}  // namespace

StepFunction shadow_service_step(Opcode opcode) { return opcode == Opcode::check_set ? check_set : shadow_image_step; }

const Step* shadow_guard_step(const Step* step, Fragment& fragment) {
  const Job& job = fragment.job();
  const Access& access = job.plan.accesses[step->detail];
  watch_store(access, fragment, false);
  if (!access.allocation.is_uniform()) {
    return step + 1;
  }
  const auto allocation = fragment.uniform<std::uint32_t>(access.allocation);
  const MappedObject& shadow = job.memory[allocation];
  const bool is_idle = shadow.space == AddressSpace::generic ||
                       (shadow.data != nullptr && job.memory[allocation ^ shadow_allocation_bit].shadow->is_all_set());
  return is_idle ? step + 2 : step + 1;
}

const Step* unset_lanes_store_step(const Step* step, Fragment& fragment) {
  watch_store(fragment.job().plan.accesses[step->detail], fragment, true);
  return step + 1;
}

}  // namespace clmimic::sim
