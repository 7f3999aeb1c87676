#include "sim/engine/planning/traits.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "sim/engine/planning/rewriting.hpp"

namespace clmimic::sim {
namespace {

bool may_be_local(AddressSpace space) { return space == AddressSpace::local || space == AddressSpace::generic; }
bool may_be_global(AddressSpace space) { return space == AddressSpace::global || space == AddressSpace::generic; }

bool polls(const Instruction& instruction) {
  const bool is_shared = may_be_local(instruction.space) || may_be_global(instruction.space);
  return is_shared &&
         (instruction.opcode == Opcode::atomic || (instruction.opcode == Opcode::load && instruction.is_volatile));
}

template <typename Visitor>
void for_each_instruction(const KernelCode& code, Visitor visit) {
  for (const Block& block : code.blocks) {
    std::ranges::for_each(block.instructions, visit);
  }
}

// Looks for a read and a write of one object, in local or in global memory, that no barrier parts.
class RaceSearch {
 public:
  RaceSearch(const KernelCode& code, const ControlFlow& flow, bool is_local)
      : code_(code), is_local_(is_local), definitions_(find_definitions(code)), is_constant_(definitions_.size()) {
    for (const Input& input : code.inputs) {
      is_constant_[input.value] = input.kind == Input::Kind::constant;
    }
    find_shared_objects(flow);
  }

  [[nodiscard]] bool finds_any() const {
    std::vector<Touched> at_start(code_.blocks.size());
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (BlockId id = 0; id < code_.blocks.size(); ++id) {
        Touched touched = at_start[id];
        if (std::ranges::any_of(code_.blocks[id].instructions,
                                [&](const Instruction& next) { return clashes(touched, next); })) {
          return true;
        }
        for (const BlockId target : code_.blocks[id].terminator().successors()) {
          const Touched merged{at_start[target].read | touched.read, at_start[target].written | touched.written,
                               at_start[target].updated | touched.updated};
          has_changed |= std::exchange(at_start[target], merged) != merged && target <= id;
        }
      }
    }
    return false;
  }

 private:
  // A bit for each object, since the last barrier.
  struct Touched {
    std::uint64_t read = 0;
    std::uint64_t written = 0;
    std::uint64_t updated = 0;
    bool operator==(const Touched&) const = default;
  };

  [[nodiscard]] bool is_searched(const Instruction& access) const {
    return is_access(access.opcode) &&
           (is_local_ ? may_be_local(access.space) : may_be_global(access.space) && access.opcode != Opcode::atomic);
  }

  // Global memory is mostly updated in place, a structure to a work-item, so its fields count as one place.
  [[nodiscard]] ValueId place_of(ValueId offset) const {
    const Instruction* sum = definitions_[offset];
    return !is_local_ && sum != nullptr && sum->is(Operation::add) && is_constant_[sum->operands[1]] ? sum->operands[0]
                                                                                                     : offset;
  }

  // An object that every access reaches at the same place is one in which each work-item keeps to itself.
  void find_shared_objects(const ControlFlow& flow) {
    std::vector<bool> changes_in_loop(definitions_.size());
    std::map<ValueId, ValueId> places;
    for (BlockId id = 0; id < code_.blocks.size(); ++id) {
      const bool is_in_loop = flow.loop_of(id) != ControlFlow::no_loop;
      for (const ValueId parameter : code_.blocks[id].parameters) {
        changes_in_loop[parameter] = is_in_loop;
      }
      for (const Instruction& instruction : code_.blocks[id].instructions) {
        for (const ValueId result : instruction.results) {
          changes_in_loop[result] = is_in_loop;
        }
        if (!is_searched(instruction)) {
          continue;
        }
        const ValueId allocation = instruction.operands[0];
        const ValueId place = place_of(instruction.operands[1]);
        const bool is_own = !is_constant_[place] && !(is_local_ && changes_in_loop[place]);
        if (places.try_emplace(allocation, place).first->second != place || !is_own) {
          shared_.try_emplace(allocation, std::uint64_t{1} << shared_.size() % 64);
        }
      }
    }
  }

  bool clashes(Touched& touched, const Instruction& instruction) const {
    if (instruction.opcode == Opcode::barrier) {
      touched = {};
    }
    const auto shared = is_searched(instruction) ? shared_.find(instruction.operands[0]) : shared_.end();
    if (shared != shared_.end()) {
      const std::uint64_t objects = is_constant_[shared->first] || !is_local_ ? shared->second : UINT64_MAX;
      const Opcode opcode = instruction.opcode;
      (opcode == Opcode::load ? touched.read : opcode == Opcode::store ? touched.written : touched.updated) |= objects;
    }
    return ((touched.read & touched.written) | ((touched.read | touched.written) & touched.updated)) != 0;
  }

  const KernelCode& code_;
  bool is_local_;
  std::vector<const Instruction*> definitions_;
  std::vector<bool> is_constant_;
  // By allocation.
  std::map<ValueId, std::uint64_t> shared_;
};

// For each value, one more than the last block with a poll that it depends on, or zero.
std::vector<BlockId> trace_polls(const KernelCode& code) {
  std::vector<BlockId> polled_in(code.value_widths.size());
  bool has_changed = true;
  const auto raise = [&](ValueId value, BlockId block) {
    has_changed |= block > polled_in[value];
    polled_in[value] = std::max(polled_in[value], block);
  };
  while (std::exchange(has_changed, false)) {
    for (BlockId id = 0; id < code.blocks.size(); ++id) {
      for (const Instruction& instruction : code.blocks[id].instructions) {
        BlockId latest = polls(instruction) ? id + 1 : 0;
        for (std::size_t index = 0; index < instruction.operands.size(); ++index) {
          latest = std::max(latest, polled_in[instruction.operands[index]]);
          if (instruction.opcode == Opcode::jump) {
            raise(code.blocks[instruction.targets[0]].parameters[index], polled_in[instruction.operands[index]]);
          }
        }
        std::ranges::for_each(instruction.results, [&](ValueId result) { raise(result, latest); });
      }
    }
  }
  return polled_in;
}

bool has_barrier(const KernelCode& code, BlockId first, BlockId last) {
  return std::ranges::any_of(std::span(code.blocks).subspan(first, last - first + 1), [](const Block& block) {
    return std::ranges::count(block.instructions, Opcode::barrier, &Instruction::opcode) != 0;
  });
}

std::vector<BlockId> find_polling_loops(const KernelCode& code, const ControlFlow& flow) {
  const std::vector<BlockId> polled_in = trace_polls(code);
  const std::vector<std::uint32_t> uses = count_uses(code);
  std::set<BlockId> loops;
  for (BlockId id = 0; id < code.blocks.size(); ++id) {
    // One work-item may poll for its whole group, and pass on what it saw through memory and a barrier.
    const bool polls_others = std::ranges::any_of(code.blocks[id].instructions, [&](const Instruction& access) {
      return polls(access) && may_be_global(access.space) && uses[access.results.front()] != 0;
    });
    const Instruction& branch = code.blocks[id].terminator();
    const BlockId tested = branch.opcode == Opcode::branch ? polled_in[branch.operands[0]] : 0;
    for (BlockId loop = flow.loop_of(id); loop != ControlFlow::no_loop; loop = flow.parent_of(loop)) {
      if (tested > loop || (polls_others && has_barrier(code, loop, flow.last_block_of(loop)))) {
        loops.insert(loop);
      }
    }
  }
  return {loops.begin(), loops.end()};
}

// Sums, or minima, or any one kind of bitwise operation, come out the same in every order, if nobody looks on the way.
bool has_ordered_atomics(const KernelCode& code) {
  using enum AtomicOperation;
  const std::vector<std::uint32_t> uses = count_uses(code);
  std::map<ValueId, AtomicOperation> kinds;
  bool is_ordered = false;
  for_each_instruction(code, [&](const Instruction& instruction) {
    if (instruction.opcode == Opcode::atomic && may_be_global(instruction.space)) {
      const auto operation = static_cast<AtomicOperation>(instruction.variant);
      const AtomicOperation kind = operation == subtract ? add : operation;
      is_ordered |= kind == exchange || kind == compare_exchange || uses[instruction.results.front()] != 0 ||
                    kinds.try_emplace(instruction.operands[0], kind).first->second != kind;
    }
  });
  return is_ordered;
}

}  // namespace

KernelTraits::KernelTraits(const KernelCode& code, const ControlFlow& flow)
    : may_race_locally(RaceSearch(code, flow, true).finds_any()),
      may_race_globally(RaceSearch(code, flow, false).finds_any()),
      depends_on_group_order(has_ordered_atomics(code)),
      polling_loops(find_polling_loops(code, flow)) {
  for (BlockId id = 0; id < code.blocks.size(); ++id) {
    has_loops |= flow.is_header(id);
  }
  has_identical_items = std::ranges::count(code.inputs, Input::Kind::local_id, &Input::kind) == 0;
  for_each_instruction(code, [&](const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    has_identical_items &= opcode != Opcode::atomic && opcode != Opcode::printf && opcode != Opcode::ballot;
    has_barriers |= opcode == Opcode::barrier;
    uses_waves |= opcode == Opcode::ballot || opcode == Opcode::shuffle || opcode == Opcode::wave_barrier;
    writes_images |= opcode == Opcode::image_write;
    looks_up_addresses |= opcode == Opcode::find_allocation;
    depends_on_group_order |=
        !polling_loops.empty() && opcode == Opcode::load && polls(instruction) && may_be_global(instruction.space);
  });
  has_identical_groups =
      has_identical_items && std::ranges::count(code.inputs, Input::Kind::group_id, &Input::kind) == 0;
}

}  // namespace clmimic::sim
