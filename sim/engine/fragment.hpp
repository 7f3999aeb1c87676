// Lanes that run in lock-step, with their registers and private memory.
//
// Lanes part at a divergent branch. Those at the earliest step always run first while the rest wait, so that, given
// the order of the blocks, they meet again as early as they can.
#pragma once

#include <bit>
#include <cstring>

#include "sim/checks/kernel/footprints.hpp"
#include "sim/engine/observations.hpp"

namespace clmimic::sim {

// Memory on a cache line's boundary, which is kept when it is asked to shrink.
class AlignedBytes {
 public:
  // The contents are lost.
  char* resize(std::size_t size);
  [[nodiscard]] std::size_t capacity() const { return lines_.size() * sizeof(Line); }

 private:
  struct alignas(64) Line {
    std::array<char, 64> bytes;
  };
  std::vector<Line> lines_;
};

class RaceWatch;
class RegionRunner;

// What the fragments of one batch share.
struct BatchState {
  const Job* job = nullptr;
  Observations* observations = nullptr;
  // Null unless the kernel has accesses that the race check watches.
  RaceWatch* races = nullptr;
  RegionRunner* regions = nullptr;
  bool watches_barriers = false;
  bool was_parted_at_barrier = false;
  TracingBudget tracing;
  char* local_memory = nullptr;
  std::uint32_t groups = 0;
  // Of each group, by dimension.
  std::array<std::array<std::uint64_t, max_lanes>, 3> group_ids{};
  // Whether there is more than one fragment, without which a barrier has nothing to wait for.
  bool takes_turns = false;
  // Counts the changes that atomics make, which is what a polling loop may be waiting for.
  std::uint64_t changes = 0;
  // For each slice, how many fragments have some of its lanes and have not finished.
  std::vector<std::uint32_t> parts;
  // Under a seed. Each batch has its own, so it does not matter which thread runs it, or when.
  std::optional<Dice> dice;
};

struct ActiveChunk {
  // From the frame's address.
  std::uint32_t offset;
  ChunkMask mask;
  std::uint16_t index;
};

// Calls visit(lane) for each lane of the mask, in order.
template <typename Visitor>
[[gnu::always_inline]] inline void for_each_lane(unsigned mask, Visitor&& visit) {
  for (; mask != 0; mask &= mask - 1) {
    visit(static_cast<unsigned>(std::countr_zero(mask)));
  }
}

// A slot's lanes, in whichever chunk.
class Column {
 public:
  [[gnu::always_inline]] Column(char* frame, Slot slot)
      : first_(frame + slot.offset), chunk_bits_(slot.is_uniform() ? 0 : UINT32_MAX) {}

  template <typename T>
  [[gnu::always_inline]] T* in(const ActiveChunk& chunk) const {
    return static_cast<T*>(__builtin_assume_aligned(first_ + (chunk.offset & chunk_bits_), 64));
  }

 private:
  char* first_;
  std::uint32_t chunk_bits_;
};

class Fragment {
 public:
  enum class State : std::uint8_t { ready, polling, at_barrier, finished };

  // Makes room for a job, and sets what is the same throughout it.
  void prepare(BatchState& batch);
  void start(std::uint32_t slice);
  void run();
  // Takes over the lanes of `other` that have stopped, so that those which wait for them can go on.
  void take_active_lanes(Fragment& other);

  [[nodiscard]] bool has_waiting_lanes() const { return !waiting_.empty(); }
  [[nodiscard]] LaneSet waiting_lanes() const;
  [[nodiscard]] std::uint32_t slice() const { return slice_; }
  [[nodiscard]] std::uint32_t active_lane_count() const { return active_.lane_count; }
  // The one at which it stopped, as the plan has it. Another fragment may not have changed to machine code yet.
  [[nodiscard]] const Step* last_step() const { return &job_->plan.steps[id_of(next_[-1])]; }
  [[nodiscard]] std::size_t memory_held() const { return memory_.capacity(); }

  State state = State::finished;
  // How often uninitialised values alone have decided whether a loop goes on.
  std::uint32_t rounds_on_junk = 0;

  // For steps:

  [[nodiscard]] BatchState& batch() const { return *batch_; }
  [[nodiscard]] const Job& job() const { return *job_; }
  [[nodiscard]] std::span<const ActiveChunk> active() const { return {active_.chunks.data(), active_.chunk_count}; }
  [[nodiscard]] Column column(Slot slot) const { return {frame_, slot}; }
  [[nodiscard]] char* frame() const { return frame_; }
  template <typename T>
  [[nodiscard]] T uniform(Slot slot) const {
    return *reinterpret_cast<const T*>(frame_ + slot.offset);
  }
  // Word w of lane l is at (16w + l) * 4.
  [[nodiscard]] char* private_memory(const ActiveChunk& chunk) const {
    return frame_ + chunk.offset + job_->plan.register_bytes;
  }
  [[nodiscard]] WorkItem work_item(const ActiveChunk& chunk, unsigned lane) const;
  [[nodiscard]] const LaneSet& active_lanes() const { return active_.set; }

  // For the step that ends a block.
  void count_work(const Step& step) {
    work_ += std::uint64_t{step.detail} * active_.lane_count;
    observations_->spend(step.effort * (active_.lane_count + effort::lanes_per_step));
    if (observations_->effort_left < 0) [[unlikely]] {
      renew_allowance(step);
    }
  }
  const Step* go_to(StepId target) { return target < first_waiting_ ? steps_ + target : wait_at(target); }
  // `taken` has a mask for each active chunk, and names some lanes but not all.
  const Step* diverge(const LaneSet& taken, StepId if_taken, StepId otherwise);
  const Step* poll(StepId header);
  const Step* stop(State reason, const Step* next);
  const Step* resume_waiting();

  // For machine code:

  [[nodiscard]] StepId id_of(const Step& step) const { return static_cast<StepId>(&step - steps_); }
  [[nodiscard]] bool has_lanes_waiting_before(StepId step) const { return first_waiting_ < step; }
  LaneSet& waiting_at(StepId step);
  // Runs steps that go straight on, for these lanes of the unit that starts at a chunk.
  void run_for_unit(std::span<const Step> steps, std::uint32_t chunk, std::uint64_t lanes);

 private:
  struct ActiveLanes {
    std::uint32_t chunk_count = 0;
    std::uint32_t lane_count = 0;
    std::array<ActiveChunk, max_chunks> chunks{};
    LaneSet set{};
  };

  struct Waiting {
    StepId step;
    LaneSet lanes;
  };

  [[nodiscard]] std::size_t frame_size() const;
  // Throws WorkLimitReached.
  [[gnu::cold]] void renew_allowance(const Step& step);
  void set_ids(const Plan::PlacedInput& placed);
  void activate(const LaneSet& lanes);
  const Step* wait_at(StepId target);

  char* frame_ = nullptr;
  StepId first_waiting_ = UINT32_MAX;
  const Step* steps_ = nullptr;
  std::uint64_t work_ = 0;
  Observations* observations_ = nullptr;
  const Job* job_ = nullptr;
  BatchState* batch_ = nullptr;
  ActiveLanes active_;
  // The earliest is last.
  std::vector<Waiting> waiting_;
  const Step* next_ = nullptr;
  // As it last started.
  std::uint32_t slice_ = 0;
  std::uint32_t groups_ = 0;
  ActiveLanes at_start_;
  bool has_other_lanes_ = false;
  std::uint32_t polls_ = 0;
  AlignedBytes memory_;
};

}  // namespace clmimic::sim
