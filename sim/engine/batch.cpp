#include "sim/engine/batch.hpp"

#include <algorithm>
#include <bitset>

#include "sim/checks/kernel/barriers.hpp"
#include "sim/checks/kernel/race_watch.hpp"
#include "sim/checks/kernel/shadow_bits.hpp"
#include "sim/engine/numbering.hpp"

namespace clmimic::sim {
namespace {

using State = Fragment::State;

// The lanes of a wave are parted only when it is plain that nothing else can end their wait.
constexpr std::uint32_t idle_rounds_to_part_a_wave = 64;

}  // namespace

Batch::Batch() = default;

Batch::~Batch() = default;

std::size_t Batch::local_size() const {
  return std::size_t{state_.job->local_stride} * state_.job->packing.groups_per_batch;
}

std::size_t Batch::memory_held() const {
  std::size_t bytes = sizeof(Batch) + local_memory_.capacity() + (races_ ? races_->memory_held() : 0);
  for (const Fragment& fragment : fragments_) {
    bytes += sizeof(Fragment) + fragment.memory_held();
  }
  return bytes;
}

void Batch::prepare(const Job& job, Observations& observations, RaceLog* log) {
  state_.job = &job;
  state_.observations = &observations;
  state_.local_memory = local_memory_.resize(local_size());
  state_.parts.resize(job.packing.slices);
  prepared_ = 0;
  regions_.forget_job();
  state_.regions = &regions_;
  state_.races = nullptr;
  if (log != nullptr) {
    races_ = races_ ? std::move(races_) : std::make_unique<RaceWatch>();
    races_->prepare(state_, *log);
    state_.races = races_.get();
  }
  state_.watches_barriers = job.traits.has_barriers && (log != nullptr || is_enabled(Check::barriers));
}

void Batch::start(std::uint64_t index) {
  const Job& job = *state_.job;
  const std::uint64_t first = index * job.packing.groups_per_batch;
  state_.groups =
      static_cast<std::uint32_t>(std::min<std::uint64_t>(job.packing.groups_per_batch, job.box.groups() - first));
  for (std::uint32_t place = 0; place < state_.groups;) {
    const GroupOrder::Run run = job.group_order.at(first + place);
    const std::uint32_t end = place + std::min<std::uint64_t>(run.count, state_.groups - place);
    number_groups(run.first, std::exchange(place, end), end);
  }
  state_.dice = job.launch.dice;
  if (state_.dice) {
    state_.dice = state_.dice->for_key(index);
    state_.dice->deal(slice_order_, job.packing.slices);
  }
  if (job.launch.traces_footprints) {
    state_.tracing = {index, job.batches, job.traces_whole_footprint};
  }
  if (state_.races != nullptr) {
    state_.races->start();
  }
  state_.observations->spend(effort::of_group * state_.groups + local_size());
  std::fill_n(state_.local_memory, local_size(), start_byte(job.launch, job.launch.zeroes_local_memory));
  for (std::size_t group = 0; job.memory.shadows() != nullptr && group < state_.groups; ++group) {
    const std::size_t bytes = job.memory.local_bytes();
    std::fill_n(state_.local_memory + group * job.local_stride + bytes, bytes, unset_byte);
  }
  used_ = slices_started_ = 0;
  state_.was_parted_at_barrier = false;
  state_.takes_turns = job.packing.slices > 1 && (job.traits.has_barriers || !job.traits.polling_loops.empty());
  while (slices_started_ < (state_.takes_turns ? job.packing.slices : 1)) {
    start_slice(add_fragment());
  }
}

// Gives those places in the batch the groups from `first` on.
void Batch::number_groups(std::uint64_t first, std::uint32_t place, std::uint32_t end) {
  const GroupBox& box = state_.job->box;
  Size3 id{first, 0, 0};
  if (first >= box.count[0]) {
    id = {first % box.count[0], first / box.count[0] % box.count[1], first / box.count[0] / box.count[1]};
  }
  auto& [x, y, z] = state_.group_ids;
  write_ids(std::array{&x[place], &y[place], &z[place]}, end - place, box.first, box.count, id);
}

Fragment& Batch::add_fragment() {
  if (used_ == fragments_.size()) {
    fragments_.emplace_back();
  }
  if (used_ == prepared_) {
    fragments_[prepared_++].prepare(state_);
  }
  return fragments_[used_++];
}

void Batch::start_slice(Fragment& fragment) {
  const std::uint32_t turn = slices_started_++;
  fragment.start(state_.dice ? slice_order_[turn] : state_.job->packing.slice_in_turn(turn));
  state_.parts[fragment.slice()] = 1;
}

bool Batch::has_any(State state) {
  return std::ranges::any_of(in_use(), [state](const Fragment& fragment) { return fragment.state == state; });
}

bool Batch::run(Patience& patience) {
  while (true) {
    run_round(patience);
    if (has_any(State::polling)) {
      return false;
    }
    if (has_any(State::at_barrier)) {
      leave_barrier();
    } else if (slices_started_ < state_.job->packing.slices) {
      start_slice(fragments_.front());
    } else {
      return true;
    }
  }
}

void Batch::run_round(Patience& patience) {
  state_.observations->spend(effort::of_turn * used_);
  const std::size_t shuffled = state_.dice ? used_ : 0;
  if (state_.dice) {
    state_.dice->deal(turns_, shuffled);
  }
  // A turn may add fragments, which get theirs in the same round.
  for (std::size_t turn = 0; turn < used_; ++turn) {
    take_turn(fragments_[turn < shuffled ? turns_[turn] : turn], patience);
  }
}

void Batch::take_turn(Fragment& fragment, Patience& patience) {
  fragment.state = fragment.state == State::polling ? State::ready : fragment.state;
  while (fragment.state == State::ready) {
    fragment.run();
    // Reaching a barrier counts as no change, since a polling loop may have one.
    if (fragment.state == State::finished) {
      --state_.parts[fragment.slice()];
      ++state_.changes;
    }
    const bool may_part = !state_.job->packing.keeps_waves_together() || patience.has_parted_a_wave ||
                          patience.idle_rounds >= idle_rounds_to_part_a_wave;
    if (fragment.state == State::polling && fragment.has_waiting_lanes() && may_part) {
      patience.has_parted_a_wave = true;
      part(fragment);
    }
  }
}

// Leaves the fragment ready to run its waiting lanes.
void Batch::part(Fragment& fragment) {
  state_.takes_turns = true;
  ++state_.parts[fragment.slice()];
  add_fragment().take_active_lanes(fragment);
}

// Whether a group that is at a barrier has lanes waiting further on. They have left, or will come back round to it.
bool Batch::has_stragglers() {
  if (std::ranges::none_of(in_use(), &Fragment::has_waiting_lanes)) {
    return false;
  }
  LaneSet arrived{};
  LaneSet waiting{};
  for (const Fragment& fragment : in_use()) {
    if (fragment.state == State::at_barrier) {
      std::ranges::transform(arrived, fragment.active_lanes(), arrived.begin(), std::bit_or<ChunkMask>());
      std::ranges::transform(waiting, fragment.waiting_lanes(), waiting.begin(), std::bit_or<ChunkMask>());
    }
  }
  const auto groups_in = [&](const LaneSet& lanes) {
    std::bitset<max_lanes> groups;
    for (std::size_t chunk = 0; chunk < lanes.size(); ++chunk) {
      for_each_lane(lanes[chunk],
                    [&](unsigned lane) { groups.set(state_.job->group_places()[chunk * chunk_lanes + lane]); });
    }
    return groups;
  };
  return (groups_in(arrived) & groups_in(waiting)).any();
}

void Batch::leave_barrier() {
  const bool must_wait = has_stragglers();
  state_.was_parted_at_barrier |= must_wait;
  if (!must_wait && state_.watches_barriers) {
    at_barrier_.clear();
    for (const Fragment& fragment : in_use()) {
      if (fragment.state == State::at_barrier) {
        at_barrier_.push_back(&fragment);
      }
    }
    notice_barrier(state_, at_barrier_);
  }
  for (std::size_t index = 0, count = used_; index < count; ++index) {
    Fragment& fragment = fragments_[index];
    if (must_wait && fragment.has_waiting_lanes()) {
      part(fragment);
    } else if (!must_wait && fragment.state == State::at_barrier) {
      fragment.state = State::ready;
    }
  }
}

}  // namespace clmimic::sim
