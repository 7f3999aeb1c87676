#include "sim/engine/planning/registers.hpp"

#include <algorithm>
#include <numeric>
#include <queue>

namespace clmimic::sim {
namespace {

// An instruction reads at an even position, and one that may overwrite its operands writes at the odd one after it.
using Position = std::uint32_t;

struct Lifetime {
  Position start = UINT32_MAX;
  Position end = 0;
  // The last instruction that writes lanes which are not active.
  Position last_full_write = 0;

  [[nodiscard]] bool exists() const { return start != UINT32_MAX; }
};

// The lifetimes of all values but the inputs, joined into families that share a slot so that jumps copy less.
class Lifetimes {
 public:
  Lifetimes(const KernelCode& code, const ControlFlow& flow, const Uniformity& uniformity)
      : code_(code),
        flow_(flow),
        uniformity_(uniformity),
        lifetimes_(code.value_widths.size()),
        homes_(lifetimes_.size()),
        leaders_(lifetimes_.size()),
        starts_{0} {
    std::iota(leaders_.begin(), leaders_.end(), 0);
    for (const Block& block : code.blocks) {
      starts_.push_back(starts_.back() + 2 * static_cast<Position>(block.instructions.size()));
    }
    for (BlockId id = 0; id < code.blocks.size(); ++id) {
      measure(id);
    }
    for (BlockId id = 0; id < code.blocks.size(); ++id) {
      join_parameters(id);
      if (const Instruction& last = code.blocks[id].terminator();
          last.opcode == Opcode::jump && last.targets[0] <= id) {
        join_back_edge(id, last);
      }
    }
  }

  ValueId leader_of(ValueId value) {
    while (leaders_[value] != value) {
      value = leaders_[value] = leaders_[leaders_[value]];
    }
    return value;
  }

  Lifetime& of(ValueId value) { return lifetimes_[leader_of(value)]; }

 private:
  [[nodiscard]] Position end_of(BlockId block) const { return starts_[block + 1] - 1; }

  // Lanes may leave a loop in any round, so what they take with them needs its slot for the whole loop.
  [[nodiscard]] Position first_arrival(BlockId block) const {
    Position first = starts_[block];
    for (const BlockId from : flow_.predecessors(block)) {
      const BlockId left = flow_.outermost_loop_between(from, block);
      first = std::min(first, left == ControlFlow::no_loop ? end_of(from) : starts_[left]);
    }
    return first;
  }

  void measure(BlockId id) {
    const Block& block = code_.blocks[id];
    const Position arrival = block.parameters.empty() ? 0 : first_arrival(id);
    for (const ValueId parameter : block.parameters) {
      lifetimes_[parameter] = {arrival, starts_[id]};
      homes_[parameter] = id;
    }
    Position position = starts_[id];
    for (const Instruction& instruction : block.instructions) {
      for (const ValueId operand : instruction.operands) {
        const BlockId entered = flow_.outermost_loop_between(id, homes_[operand]);
        Position& end = lifetimes_[operand].end;
        end = std::max(end, entered == ControlFlow::no_loop ? position : end_of(flow_.last_block_of(entered)));
      }
      const Position written = position + (is_pure(instruction.opcode) ? 1 : 0);
      for (const ValueId result : instruction.results) {
        lifetimes_[result] = {written, written, written};
        homes_[result] = id;
      }
      position += 2;
    }
  }

  bool could_share(ValueId parameter, ValueId value) {
    return of(value).exists() && leader_of(parameter) != leader_of(value) &&
           uniformity_.varies(parameter) == uniformity_.varies(value);
  }

  void join(ValueId a, ValueId b) {
    const Lifetime other = of(b);
    Lifetime& both = of(a);
    both = {std::min(both.start, other.start), std::max(both.end, other.end),
            std::max(both.last_full_write, other.last_full_write)};
    leaders_[leader_of(b)] = leader_of(a);
  }

  void join_parameters(BlockId id) {
    const std::vector<ValueId>& parameters = code_.blocks[id].parameters;
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      const ValueId parameter = parameters[index];
      for (const BlockId from : flow_.predecessors(id)) {
        const ValueId value = code_.blocks[from].terminator().operands[index];
        if (from >= id || !could_share(parameter, value)) {
          continue;
        }
        const Position arrival = of(parameter).start;
        const bool fits = uniformity_.varies(parameter)
                              ? of(value).end < starts_[id] && of(value).last_full_write <= arrival
                              : of(value).end < arrival;
        if (fits) {
          join(parameter, value);
          break;
        }
      }
    }
  }

  void join_back_edge(BlockId latch, const Instruction& jump) {
    const std::vector<ValueId>& parameters = code_.blocks[jump.targets[0]].parameters;
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      const ValueId next = jump.operands[index];
      if (could_share(parameters[index], next) && of(next).start > of(parameters[index]).end) {
        join(parameters[index], next);
      }
      of(parameters[index]).end = std::max(of(parameters[index]).end, end_of(latch));
    }
  }

  const KernelCode& code_;
  const ControlFlow& flow_;
  const Uniformity& uniformity_;
  std::vector<Lifetime> lifetimes_;
  std::vector<BlockId> homes_;
  std::vector<ValueId> leaders_;
  // Of each block, and of the end.
  std::vector<Position> starts_;
};

}  // namespace

Slot Registers::add_slot(bool varies, Width width) {
  const auto size = static_cast<std::uint32_t>(chunk_lanes * bits_in(width) / 8);
  if (varies) {
    return Slot{static_cast<std::int32_t>(std::exchange(varying_bytes, varying_bytes + size))};
  }
  uniform_bytes += size;
  return Slot{-static_cast<std::int32_t>(uniform_bytes)};
}

Registers::Registers(const KernelCode& code, const ControlFlow& flow, const Uniformity& uniformity)
    : slots(code.value_widths.size()) {
  for (const Input& input : code.inputs) {
    slots[input.value] = add_slot(uniformity.varies(input.value), code.value_widths[input.value]);
  }
  Lifetimes lifetimes(code, flow, uniformity);
  std::vector<std::pair<Position, ValueId>> by_start;
  for (ValueId value = 0; value < slots.size(); ++value) {
    if (lifetimes.leader_of(value) == value && lifetimes.of(value).exists()) {
      by_start.emplace_back(lifetimes.of(value).start, value);
    }
  }
  std::ranges::sort(by_start);

  // The slot that was freed last is the likeliest to be in the cache.
  std::array<std::vector<Slot>, 4> free_slots;
  const auto pool_for = [&](ValueId value) -> std::vector<Slot>& {
    return free_slots[(uniformity.varies(value) ? 2 : 0) + static_cast<std::size_t>(code.value_widths[value])];
  };
  std::priority_queue<std::pair<Position, ValueId>, std::vector<std::pair<Position, ValueId>>, std::greater<>> by_end;
  for (const auto& [start, value] : by_start) {
    for (; !by_end.empty() && by_end.top().first < start; by_end.pop()) {
      pool_for(by_end.top().second).push_back(slots[by_end.top().second]);
    }
    std::vector<Slot>& pool = pool_for(value);
    if (pool.empty()) {
      pool.push_back(add_slot(uniformity.varies(value), code.value_widths[value]));
    }
    slots[value] = pool.back();
    pool.pop_back();
    by_end.emplace(lifetimes.of(value).end, value);
  }
  for (ValueId value = 0; value < slots.size(); ++value) {
    slots[value] = slots[lifetimes.leader_of(value)];
  }
}

}  // namespace clmimic::sim
