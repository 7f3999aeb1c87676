#include "sim/engine/fragment.hpp"

#include <algorithm>

#include "sim/checks/kernel/shadow_bits.hpp"
#include "sim/engine/rounding.hpp"

namespace clmimic::sim {
namespace {

// Without an instruction for it, std::popcount is a call.
std::uint32_t lanes_in(std::uint32_t mask) {
  mask -= mask >> 1U & 0x5555U;
  mask = (mask & 0x3333U) + (mask >> 2U & 0x3333U);
  mask = (mask + (mask >> 4U)) & 0x0f0fU;
  return (mask + (mask >> 8U)) & 0x1fU;
}

template <typename Source>
void fill_chunk(char* slot, Width width, Source value_of_lane) {
  const auto fill = [&]<typename T>(T* __restrict lanes) {
    for (std::size_t lane = 0; lane < chunk_lanes; ++lane) {
      lanes[lane] = static_cast<T>(value_of_lane(lane));
    }
  };
  width == Width::wide ? fill(reinterpret_cast<std::uint64_t*>(slot)) : fill(reinterpret_cast<std::uint32_t*>(slot));
}

}  // namespace

char* AlignedBytes::resize(std::size_t size) {
  if (size > capacity()) {
    lines_ = {};
    lines_.resize(divide_up(size, sizeof(Line)));
  }
  return reinterpret_cast<char*>(lines_.data());
}

std::size_t Fragment::frame_size() const {
  return job_->plan.uniform_bytes + std::size_t{job_->chunks_in_frame} * job_->chunk_bytes;
}

void Fragment::prepare(BatchState& batch) {
  batch_ = &batch;
  job_ = batch.job;
  observations_ = batch.observations;
  const Plan& plan = job_->plan;
  frame_ = memory_.resize(frame_size()) + plan.uniform_bytes;
  for (std::size_t index = 0; index < plan.launch_inputs.size(); ++index) {
    const Plan::PlacedInput& placed = plan.launch_inputs[index];
    fill_chunk(frame_ + placed.slot.offset, placed.width,
               [value = job_->input_values[index]](std::size_t) { return value; });
  }
  slice_ = UINT32_MAX;
}

void Fragment::set_ids(const Plan::PlacedInput& placed) {
  const bool is_local = placed.input.kind == Input::Kind::local_id;
  const std::uint32_t* table = is_local ? job_->local_ids(slice_, placed.input.index) : job_->group_places();
  const std::uint64_t* group_ids = batch_->group_ids[placed.input.index].data();
  char* slot = frame_ + placed.slot.offset;
  if (placed.slot.is_uniform()) {
    return fill_chunk(slot, placed.width, [id = is_local ? table[0] : group_ids[0]](std::size_t) { return id; });
  }
  const auto fill_each_chunk = [&, stride = job_->chunk_bytes, lanes = job_->lanes()](auto value_of_lane) {
    for (std::size_t first = 0; first < lanes; first += chunk_lanes, slot += stride) {
      fill_chunk(slot, placed.width, [=](std::size_t lane) { return value_of_lane(first, lane); });
    }
  };
  if (is_local) {
    fill_each_chunk([=](std::size_t first, std::size_t lane) { return table[first + lane]; });
  } else if (job_->chunks_hold_one_group) {
    fill_each_chunk([=](std::size_t first, std::size_t /*lane*/) { return group_ids[table[first]]; });
  } else if (job_->packing.slice_lanes == 1) {
    fill_each_chunk([=](std::size_t first, std::size_t lane) { return group_ids[first + lane]; });
  } else {
    fill_each_chunk([=](std::size_t first, std::size_t lane) { return group_ids[table[first + lane]]; });
  }
}

void Fragment::start(std::uint32_t slice) {
  const bool is_new_slice = std::exchange(slice_, slice) != slice;
  for (const Plan::PlacedInput& placed : job_->plan.id_inputs) {
    if (is_new_slice || placed.input.kind == Input::Kind::group_id) {
      set_ids(placed);
    }
  }
  if (std::exchange(groups_, batch_->groups) != batch_->groups || is_new_slice) {
    activate(job_->lanes_in(slice, groups_));
    at_start_ = active_;
  } else if (has_other_lanes_) {
    active_ = at_start_;
  }
  has_other_lanes_ = false;
  if (const std::size_t bytes = job_->memory.private_bytes() * chunk_lanes; bytes != 0) {
    observations_->spend(bytes * active_.chunk_count);
    for (const ActiveChunk& chunk : active()) {
      std::memset(private_memory(chunk), start_byte(job_->launch, job_->launch.zeroes_private_memory), bytes);
      if (job_->memory.shadows() != nullptr) {
        std::memset(private_memory(chunk) + bytes, unset_byte, bytes);
      }
    }
  }
  waiting_.clear();
  first_waiting_ = UINT32_MAX;
  polls_ = rounds_on_junk = 0;
  steps_ = job_->quickest_steps();
  stop(State::ready, steps_);
}

void Fragment::run() {
  for (const Step* step = next_; step != nullptr;) {
    step = step->run(step, *this);
  }
  observations_->work += std::exchange(work_, 0);
}

void Fragment::renew_allowance(const Step& step) {
  const auto id = id_of(step);
  job_->settle(*observations_);
  steps_ = job_->quickest_steps();
  if (job_->meter.is_past_limit()) {
    const std::vector<StepId>& starts = job_->plan.block_starts;
    const auto block = std::ranges::upper_bound(starts, id) - starts.begin() - 1;
    observations_->stopped_at = job_->code.blocks[block].terminator().site;
    work_ = 0;
    throw WorkLimitReached();
  }
}

void Fragment::take_active_lanes(Fragment& other) {
  const std::uint32_t below = job_->plan.uniform_bytes;
  std::memcpy(frame_ - below, other.frame_ - below, frame_size());
  steps_ = other.steps_;
  slice_ = other.slice_;
  rounds_on_junk = other.rounds_on_junk;
  groups_ = 0;
  activate(other.active_lanes());
  waiting_.clear();
  first_waiting_ = UINT32_MAX;
  polls_ = 0;
  stop(other.state, other.next_);
  other.stop(State::ready, other.resume_waiting());
}

WorkItem Fragment::work_item(const ActiveChunk& chunk, unsigned lane) const {
  const std::size_t place = chunk.index * chunk_lanes + lane;
  const Range& range = job_->launch.range;
  const auto id = [&](std::size_t dimension) {
    const std::uint64_t group = batch_->group_ids[dimension][job_->group_places()[place]];
    return range.offset[dimension] + group * range.local_size[dimension] + job_->local_ids(slice_, dimension)[place];
  };
  return {.z = id(2), .y = id(1), .x = id(0)};
}

void Fragment::run_for_unit(std::span<const Step> steps, std::uint32_t chunk, std::uint64_t lanes) {
  const std::uint32_t count = std::exchange(active_.chunk_count, 0);
  std::array<ActiveChunk, max_unit_chunks> replaced{};
  std::copy_n(active_.chunks.begin(), replaced.size(), replaced.begin());
  for (; lanes != 0; lanes >>= chunk_lanes, ++chunk) {
    if (const auto mask = static_cast<ChunkMask>(lanes); mask != 0) {
      active_.chunks[active_.chunk_count++] = {chunk * job_->chunk_bytes, mask, static_cast<std::uint16_t>(chunk)};
    }
  }
  for (const Step& step : steps) {
    step.run(&step, *this);
  }
  std::ranges::copy(replaced, active_.chunks.begin());
  active_.chunk_count = count;
}

LaneSet Fragment::waiting_lanes() const {
  LaneSet lanes{};
  for (const Waiting& each : waiting_) {
    std::ranges::transform(lanes, each.lanes, lanes.begin(), std::bit_or<ChunkMask>());
  }
  return lanes;
}

void Fragment::activate(const LaneSet& lanes) {
  const std::uint32_t chunks = job_->packing.chunks;
  const std::uint32_t chunk_bytes = job_->chunk_bytes;
  std::uint32_t count = 0;
  for (std::uint32_t index = 0; index < chunks; ++index) {
    active_.chunks[count] = {index * chunk_bytes, lanes[index], static_cast<std::uint16_t>(index)};
    count += lanes[index] != 0 ? 1 : 0;
  }
  active_.chunk_count = count;
  active_.set = lanes;
  has_other_lanes_ = true;
  std::uint32_t lane_count = 0;
  for (const ChunkMask mask : lanes) {
    lane_count += lanes_in(mask);
  }
  active_.lane_count = lane_count;
}

LaneSet& Fragment::waiting_at(StepId step) {
  auto after = waiting_.end();
  while (after != waiting_.begin() && after[-1].step < step) {
    --after;
  }
  if (after != waiting_.begin() && after[-1].step == step) {
    return after[-1].lanes;
  }
  first_waiting_ = std::min(first_waiting_, step);
  return waiting_.insert(after, {step, {}})->lanes;
}

const Step* Fragment::wait_at(StepId target) {
  LaneSet& lanes = waiting_at(target);
  std::ranges::transform(lanes, active_.set, lanes.begin(), std::bit_or<ChunkMask>());
  return resume_waiting();
}

const Step* Fragment::resume_waiting() {
  if (waiting_.empty()) {
    return stop(State::finished, nullptr);
  }
  const StepId step = waiting_.back().step;
  activate(waiting_.back().lanes);
  waiting_.pop_back();
  first_waiting_ = waiting_.empty() ? UINT32_MAX : waiting_.back().step;
  return steps_ + step;
}

const Step* Fragment::diverge(const LaneSet& taken, StepId if_taken, StepId otherwise) {
  const unsigned flip = if_taken < otherwise ? 0 : all_lanes;
  LaneSet& later = waiting_at(std::max(if_taken, otherwise));
  const std::uint32_t before = active_.chunk_count;
  std::uint32_t count = 0;
  std::uint32_t lane_count = 0;
  for (std::uint32_t index = 0; index < before; ++index) {
    ActiveChunk chunk = active_.chunks[index];
    const auto going_on = static_cast<ChunkMask>(chunk.mask & (taken[index] ^ flip));
    later[chunk.index] |= chunk.mask ^ going_on;
    active_.set[chunk.index] = chunk.mask = going_on;
    active_.chunks[count] = chunk;
    count += going_on != 0 ? 1 : 0;
    lane_count += lanes_in(going_on);
  }
  active_.chunk_count = count;
  active_.lane_count = lane_count;
  has_other_lanes_ = true;
  return go_to(std::min(if_taken, otherwise));
}

const Step* Fragment::poll(StepId header) {
  constexpr std::uint32_t polls_in_a_turn = 8;
  return ++polls_ % polls_in_a_turn != 0 ? steps_ + header : stop(State::polling, steps_ + header);
}

const Step* Fragment::stop(State reason, const Step* next) {
  state = reason;
  next_ = next;
  return nullptr;
}

}  // namespace clmimic::sim
