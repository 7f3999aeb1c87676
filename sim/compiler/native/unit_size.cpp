#include "sim/compiler/native/unit_size.hpp"

#include <algorithm>
#include <numeric>

namespace clmimic::sim {
namespace {

// The most words of each lane that are needed at once, by the order of the instructions.
std::uint32_t greatest_pressure(const CodeRegion& region, const ControlFlow& flow) {
  std::vector<std::uint32_t> block_starts{0};
  for (const Block& block : region.blocks) {
    block_starts.push_back(block_starts.back() + static_cast<std::uint32_t>(block.instructions.size()));
  }
  std::vector<std::pair<std::uint32_t, std::uint32_t>> lifetimes(region.values.size(), {UINT32_MAX, 0});
  const auto touch = [&](const std::vector<ValueId>& values, std::uint32_t position) {
    for (const ValueId value : values) {
      lifetimes[value] = {std::min(lifetimes[value].first, position), std::max(lifetimes[value].second, position)};
    }
  };
  for (BlockId id = 0; id < region.blocks.size(); ++id) {
    std::uint32_t position = block_starts[id];
    touch(region.blocks[id].parameters, position);
    const BlockId loop = flow.outermost_loop_between(id, 0);
    for (const Instruction& instruction : region.blocks[id].instructions) {
      for (const ValueId operand : instruction.operands) {
        const bool comes_from_outside = region.values[operand].source != RegionValue::Source::region;
        if (loop != ControlFlow::no_loop && (comes_from_outside || lifetimes[operand].first < block_starts[loop])) {
          touch({operand}, block_starts[loop] - 1);
          touch({operand}, block_starts[flow.last_block_of(loop) + 1]);
        }
      }
      touch(instruction.operands, position);
      touch(instruction.results, position++);
    }
  }
  std::vector<int> changes(block_starts.back() + 1);
  for (ValueId value = 0; value < lifetimes.size(); ++value) {
    const RegionValue& facts = region.values[value];
    if (facts.varies() && !facts.stride && lifetimes[value].first != UINT32_MAX) {
      const int words = facts.width == Width::wide ? 2 : 1;
      changes[lifetimes[value].first] += words;
      changes[lifetimes[value].second] -= words;
    }
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return std::ranges::max(changes);
}

}  // namespace

std::uint32_t choose_unit_chunks(const RegionSet& request, const CodeRegion& region, const ControlFlow& flow) {
  // The CPU overlaps the units of a shorter region by itself.
  constexpr std::size_t long_region = 60;
  constexpr std::size_t most_values = 1500;
  const std::uint32_t registers = request.instructions == InstructionSet::avx512 ? 32 : 8;
  const std::uint32_t pressure = greatest_pressure(region, flow);
  const bool has_loop = flow.is_header(1);
  std::uint32_t chunks = has_loop || region.values.size() > long_region ? request.layout.most_chunks : 1;
  while (chunks > 1 && (chunks * pressure > registers ||
                        chunks * (region.values.size() + 10 * region.accesses.size()) > most_values)) {
    chunks /= 2;
  }
  return std::max(chunks, region.least_chunks);
}

}  // namespace clmimic::sim
