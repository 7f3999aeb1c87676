#include "sim/engine/job.hpp"

#include <algorithm>
#include <cstring>

#include "icd/report.hpp"
#include "sim/engine/numbering.hpp"
#include "sim/engine/observations.hpp"
#include "sim/engine/rounding.hpp"

namespace clmimic::sim {
namespace {

// With an odd number of cache lines between them, like parts fall into different sets of the cache.
std::uint32_t odd_lines(std::uint32_t bytes) {
  constexpr std::uint32_t line = 64;
  return (divide_up(bytes, line) | 1U) * line;
}

std::uint64_t argument_bits(const Input& input, const Launch& launch) {
  const auto* bytes =
      input.index < launch.arguments.size() ? std::get_if<ValueArgument>(&launch.arguments[input.index]) : nullptr;
  if (bytes == nullptr) {
    throw Failure(fmt::format("the kernel's code takes argument {} for a value, which it is not", input.index));
  }
  std::uint64_t bits = 0;
  if (input.bits < bytes->size()) {
    std::memcpy(&bits, bytes->data() + input.bits, std::min<std::size_t>(input.size, bytes->size() - input.bits));
  }
  return bits;
}

// The compiler has cleared the sign of what may be a counter, and it stays clear.
std::uint64_t with_other_junk(std::uint64_t bits, std::uint8_t junk) {
  constexpr std::uint8_t no_sign = 0x7f;
  auto bytes = std::bit_cast<std::array<std::uint8_t, sizeof bits>>(bits);
  for (std::uint8_t& byte : bytes) {
    byte = byte == junk_byte ? junk : byte == (junk_byte & no_sign) ? junk & no_sign : byte;
  }
  return std::bit_cast<std::uint64_t>(bytes);
}

// In chunks.
std::uint32_t largest_unit_for(const Packing& packing) {
  return std::min(std::bit_ceil(packing.chunks), max_unit_chunks);
}

void add_lanes(LaneSet& set, std::uint32_t first, std::uint32_t end) {
  while (first < end) {
    const std::uint32_t count = std::min<std::uint32_t>(end - first, chunk_lanes - first % chunk_lanes);
    set[first / chunk_lanes] |= ((1U << count) - 1) << first % chunk_lanes;
    first += count;
  }
}

}  // namespace

std::uint64_t value_of(const Input& input, const Launch& launch, const Size3& local_size) {
  const Range& range = launch.range;
  switch (input.kind) {
    case Input::Kind::argument:
      return argument_bits(input, launch);
    case Input::Kind::work_dimensions:
      return range.dimensions;
    case Input::Kind::global_offset:
      return range.offset[input.index];
    case Input::Kind::global_size:
      return launch.tells_global_size_in_32_bits ? static_cast<std::int32_t>(range.global_size[input.index])
                                                 : range.global_size[input.index];
    case Input::Kind::enqueued_local_size:
      return range.local_size[input.index];
    case Input::Kind::local_size:
      return local_size[input.index];
    case Input::Kind::group_count:
      return (range.global_size[input.index] - 1) / range.local_size[input.index] + 1;
    case Input::Kind::unset:
      return launch.junk ? with_other_junk(input.bits, *launch.junk) : input.bits;
    default:
      return input.bits;
  }
}

Job::Job(const LaunchContext& context, const GroupBox& groups, const Packing& chosen, const Plan& kernel_plan)
    : LaunchContext(context), box(groups), packing(chosen), plan(kernel_plan), group_order(box.groups()) {
  packing.fit({static_cast<std::uint32_t>(plan.packed_register_bytes / chunk_lanes), memory.private_bytes(),
               memory.local_bytes()});
  const std::uint32_t copies = memory.shadows() != nullptr ? 2 : 1;
  chunk_bytes = odd_lines(plan.register_bytes + std::size_t{copies} * memory.private_bytes() * chunk_lanes);
  chunks_in_frame = round_up(packing.chunks, largest_unit_for(packing));
  local_stride = memory.local_bytes() == 0 ? 0 : odd_lines(copies * memory.local_bytes());
  chunks_hold_one_group = packing.groups_per_batch == 1 || packing.slice_lanes % chunk_lanes == 0;
  batches = (box.groups() - 1) / packing.groups_per_batch + 1;
  if (launch.dice) {
    Dice dice = launch.dice->for_key(~box.groups());
    traits.polling_loops.empty() ? group_order.shuffle(dice, packing.groups_per_batch)
                                 : group_order.shuffle_locally(dice);
  }
  input_values.reserve(plan.launch_inputs.size());
  for (const Plan::PlacedInput& placed : plan.launch_inputs) {
    input_values.push_back(value_of(placed.input, launch, box.local_size));
  }
  fill_lane_tables();
}

LaneLayout Job::lane_layout() const {
  constexpr std::uint32_t shortest_run = 8;
  const auto sizes = static_cast<std::uint32_t>(box.local_size[0]) | packing.slice_size | packing.slice_lanes;
  const std::uint32_t run = 1U << std::countr_zero(sizes | max_unit_lanes);
  const bool slices_are_aligned = std::has_single_bit(packing.slice_lanes) || packing.groups_per_batch == 1;
  const std::uint32_t slice_chunks = std::bit_ceil(divide_up<std::uint32_t>(packing.slice_lanes, chunk_lanes));
  return {.run_lanes = run >= shortest_run ? run : 0,
          .slice_chunks = slices_are_aligned && slice_chunks <= max_unit_chunks ? slice_chunks : 0,
          .most_chunks = largest_unit_for(packing),
          .chunks_hold_one_group = chunks_hold_one_group,
          .has_one_group = packing.groups_per_batch == 1,
          .has_rows = box.group_size() > box.local_size[0]};
}

void Job::settle(Observations& observations) const {
  const std::uint64_t spent = meter.settle(observations.effort_left);
  if (translation != nullptr && observations.is_launchers) {
    translation->advance(launch.translator, spent);
  }
}

void Job::fill_lane_tables() {
  const std::size_t row = lanes();
  lane_tables_.resize((2 + 3 * std::size_t{packing.slices}) * row);
  Size3 id{};
  for (std::size_t slice = 0; slice < packing.slices; ++slice) {
    std::uint32_t* ids = &lane_tables_[(2 + 3 * slice) * row];
    write_ids(std::array{ids, ids + row, ids + 2 * row}, packing.slice_size, {}, box.local_size, id);
    for (std::size_t dimension = 0; dimension < 3; ++dimension, ids += row) {
      for (std::size_t group = 1; group < packing.groups_per_batch; ++group) {
        std::copy_n(ids, packing.slice_lanes, ids + group * packing.slice_lanes);
      }
    }
  }
  for (std::uint32_t group = 1; group < packing.groups_per_batch; ++group) {
    const std::size_t first = std::size_t{group} * packing.slice_lanes;
    std::fill_n(&lane_tables_[first], packing.slice_lanes, group);
    std::fill_n(&lane_tables_[row + first], packing.slice_lanes, group * local_stride);
  }
}

LaneSet Job::lanes_in(std::uint32_t slice, std::uint32_t groups) const {
  const std::uint32_t size = std::min(packing.slice_size, box.group_size() - slice * packing.slice_size);
  LaneSet set{};
  if (size == packing.slice_lanes) {
    add_lanes(set, 0, groups * size);
    return set;
  }
  for (std::uint32_t group = 0; group < groups; ++group) {
    add_lanes(set, group * packing.slice_lanes, group * packing.slice_lanes + size);
  }
  return set;
}

}  // namespace clmimic::sim
