// One box of groups of one launch: what every thread that runs it shares. Only the count of batches taken changes.
#pragma once

#include <atomic>
#include <bit>

#include "sim/engine/group_order.hpp"
#include "sim/engine/memory_map.hpp"
#include "sim/engine/native/translation.hpp"
#include "sim/engine/packing.hpp"
#include "sim/engine/plan.hpp"
#include "sim/engine/work_meter.hpp"

namespace clmimic::sim {

class Observations;
class RaceCheck;

using LaneSet = std::array<ChunkMask, max_chunks>;

// For any input but an id, in a group of this size.
std::uint64_t value_of(const Input& input, const Launch& launch, const Size3& local_size);

// What each byte of local or private memory holds at first.
inline std::uint8_t start_byte(const Launch& launch, bool is_zeroed) {
  return launch.junk.value_or(is_zeroed ? 0 : junk_byte);
}

// What does not change from one box of a launch to the next.
struct LaunchContext {
  const KernelCode& code;
  const KernelTraits& traits;
  const Launch& launch;
  const MemoryMap& memory;
  WorkMeter& meter;
  // Null unless that check is on.
  RaceCheck* races = nullptr;
  bool traces_whole_footprint = false;
};

struct Job : LaunchContext {
  // `chosen` need not have been fitted yet.
  Job(const LaunchContext& context, const GroupBox& groups, const Packing& chosen, const Plan& kernel_plan);

  [[nodiscard]] std::uint32_t lanes() const { return chunks_in_frame * chunk_lanes; }
  // For each lane.
  [[nodiscard]] const std::uint32_t* local_ids(std::uint32_t slice, std::size_t dimension) const {
    return &lane_tables_[(2 + slice * 3 + dimension) * lanes()];
  }
  // Which of the batch's groups it is in.
  [[nodiscard]] const std::uint32_t* group_places() const { return lane_tables_.data(); }
  // Where that group's local memory starts.
  [[nodiscard]] const std::uint32_t* local_offsets() const { return &lane_tables_[lanes()]; }

  // Calls visit(place in the batch, lanes) for each group that some of these lanes of a chunk are in.
  template <typename Visitor>
  [[gnu::always_inline]] void for_each_group_in(std::uint32_t chunk, unsigned lanes, Visitor&& visit) const {
    const std::uint32_t first = chunk * chunk_lanes;
    if (chunks_hold_one_group) {
      return visit(group_places()[first], lanes);
    }
    while (lanes != 0) {
      const std::uint32_t group = group_places()[first + std::countr_zero(lanes)];
      const std::uint32_t end = std::min<std::uint32_t>((group + 1) * packing.slice_lanes - first, chunk_lanes);
      visit(group, lanes & ((1U << end) - 1));
      lanes &= UINT32_MAX << end;
    }
  }

  // Those that hold a work-item.
  [[nodiscard]] LaneSet lanes_in(std::uint32_t slice, std::uint32_t groups) const;

  [[nodiscard]] LaneLayout lane_layout() const;
  // The plan's own, or the same with machine code. A fragment may change from one to the other where a block ends.
  [[nodiscard]] const Step* quickest_steps() const {
    const NativePlan* native = translation != nullptr ? translation->result() : nullptr;
    return native != nullptr ? native->steps.data() : plan.steps.data();
  }
  // Accounts for the effort that a thread has spent, and renews its allowance.
  void settle(Observations& observations) const;

  const GroupBox& box;
  Packing packing;
  const Plan& plan;
  // Null if the launch must keep to steps.
  Translation* translation = nullptr;
  std::uint32_t chunk_bytes = 0;
  // With the idle ones that fill the last unit of machine code.
  std::uint32_t chunks_in_frame = 0;
  // Between the local memories of a batch's groups.
  std::uint32_t local_stride = 0;
  bool chunks_hold_one_group = false;
  // Of the plan's launch inputs.
  std::vector<std::uint64_t> input_values;

  GroupOrder group_order;
  std::uint64_t batches = 0;
  std::atomic<std::uint64_t> batches_taken = 0;

 private:
  void fill_lane_tables();

  std::vector<std::uint32_t> lane_tables_;
};

}  // namespace clmimic::sim
