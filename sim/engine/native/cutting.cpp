#include "sim/engine/native/cutting.hpp"

#include <algorithm>

#include "sim/checks/kernel/check_steps.hpp"
#include "sim/checks/kernel/shadow_steps.hpp"
#include "sim/engine/steps/steps.hpp"

namespace clmimic::sim {
namespace {

// In operations, of which an access costs LLVM as much as many. Its time grows faster than a function does.
constexpr std::uint32_t greatest_weight = 1500;
constexpr std::uint32_t weight_of_access = 16;
// Fewer steps are over before machine code has started.
constexpr std::uint32_t fewest_steps = 3;

// No vector unit has these for 64 bits, and sixteen copies of the scalar form would be no quicker than the step.
bool is_scalar_when_wide(Operation operation) {
  return operation == Operation::unsigned_divide || operation == Operation::signed_divide ||
         operation == Operation::unsigned_multiply_high || operation == Operation::signed_multiply_high;
}

class Cutter {
 public:
  explicit Cutter(const PlanSurvey& survey)
      : survey_(survey),
        flow_(survey.flow),
        is_broken_(survey.plan.code.blocks.size()),
        defined_at_(survey.strides.size()) {
    for (std::uint32_t position = 0; position < survey.instructions.size(); ++position) {
      weights_.push_back(weights_.back() + (is_access(survey.instructions[position]->opcode) ? weight_of_access : 1));
      for (const ValueId result : survey.instructions[position]->results) {
        defined_at_[result] = position + 1;
      }
    }
    for (BlockId id = 0; id < is_broken_.size(); ++id) {
      for (const ValueId parameter : survey.plan.code.blocks[id].parameters) {
        defined_at_[parameter] = survey.block_positions[id] + 1;
      }
    }
    for (auto id = static_cast<BlockId>(is_broken_.size()); id-- > 0;) {
      if (flow_.is_header(id) && (is_broken_[id] || !can_run_whole(id))) {
        is_broken_[id] = true;
        if (flow_.parent_of(id) != ControlFlow::no_loop) {
          is_broken_[flow_.parent_of(id)] = true;
        }
      }
    }
  }

  std::vector<Cut> cut() {
    for (BlockId id = 0; id < is_broken_.size(); ++id) {
      const std::uint32_t start = survey_.block_positions[id];
      const auto comes_from_outside = [&](BlockId from) { return survey_.block_positions[from + 1] <= open_.first; };
      // A loop always starts a region, so that a launch which is in it can change over when the code arrives.
      if (flow_.is_header(id) || std::ranges::any_of(flow_.predecessors(id), comes_from_outside)) {
        close_before(start, start);
      }
      if (flow_.is_header(id) && !is_broken_[id]) {
        open_.needs_whole_slices = shows_order(id);
        add_shared_accesses(id);
        open_.has_loop = true;
        id = flow_.last_block_of(id);
        // A long loop is soon past being traced, but what follows it never is.
        if (traces_footprints_) {
          close_before(survey_.block_positions[id + 1], survey_.block_positions[id + 1]);
        }
        continue;
      }
      const std::uint32_t end = survey_.block_positions[id + 1];
      for (std::uint32_t position = start; position < end; ++position) {
        add(position);
      }
      if (const BlockId loop = flow_.loop_of(id); loop != ControlFlow::no_loop && flow_.last_block_of(loop) == id) {
        close_before(end, end);
      }
    }
    close_before(survey_.block_positions.back(), survey_.block_positions.back());
    return std::move(cuts_);
  }

 private:
  [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> extent_of(BlockId loop) const {
    return {survey_.block_positions[loop], survey_.block_positions[flow_.last_block_of(loop) + 1]};
  }

  [[nodiscard]] std::uint32_t weight_of(std::uint32_t first, std::uint32_t end) const {
    return weights_[end] - weights_[first];
  }

  [[nodiscard]] bool is_translatable(std::uint32_t position) const {
    const Instruction& instruction = *survey_.instructions[position];
    const std::span steps = survey_.steps_of(position);
    if (steps.empty() || is_terminator(instruction.opcode)) {
      return steps.empty() || steps.back().run != polling_jump_step;
    }
    if (instruction.opcode == Opcode::operation) {
      return instruction.width == Width::narrow || !is_scalar_when_wide(instruction.operation()) ||
             steps.back().result.is_uniform();
    }
    if (instruction.opcode != Opcode::load && instruction.opcode != Opcode::store) {
      return false;
    }
    const StepFunction own = steps.back().run;
    return survey_.access_at(position).allocation.is_uniform() && own != first_lanes_store_step &&
           own != unset_lanes_store_step && std::ranges::all_of(steps.first(steps.size() - 1), [](const Step& check) {
             return check.run == alignment_step || check.run == footprint_step;
           });
  }

  [[nodiscard]] bool is_shared_access(std::uint32_t position) const {
    const Instruction& instruction = *survey_.instructions[position];
    return is_access(instruction.opcode) && survey_.memory_kind_of(instruction) != MemoryKind::interleaved &&
           instruction.space != AddressSpace::constant;
  }

  // Whether each lane has a record of its own that holds the bytes of both, and keeps to it since `since`.
  [[nodiscard]] bool keep_to_own_place(std::uint32_t one, std::uint32_t other, std::uint32_t since) const {
    const Access& first = survey_.access_at(one);
    const Access& second = survey_.access_at(other);
    const AddressMode& mode = first.offset;
    const auto address = std::span(survey_.instructions[one]->operands).first(mode.operand_count());
    const auto other_address = std::span(survey_.instructions[other]->operands).first(second.offset.operand_count());
    if (!mode.index || !std::ranges::equal(address, other_address) || mode.index != second.offset.index ||
        mode.uniform != second.offset.uniform ||
        std::ranges::any_of(address, [&](ValueId value) { return defined_at_[value] > since; })) {
      return false;
    }
    // Where lanes share an index and only store, the last one wins in either order.
    const std::int64_t stride = std::abs(survey_.strides[address.back()].value_or(0));
    const std::int64_t record =
        static_cast<std::int64_t>(mode.index->scale) *
        (first.writes && second.writes && since == UINT32_MAX ? std::max<std::int64_t>(stride, 1) : stride);
    const auto apart = static_cast<std::int64_t>(second.offset.displacement - mode.displacement);
    return apart > -record && apart < record &&
           std::max<std::int64_t>(first.bytes, apart + second.bytes) - std::min<std::int64_t>(0, apart) <= record;
  }

  [[nodiscard]] bool conflict(std::uint32_t one, std::uint32_t other, std::uint32_t since) const {
    const Instruction& first = *survey_.instructions[one];
    const Instruction& second = *survey_.instructions[other];
    if ((!first.writes() && !second.writes()) || first.is_shadow != second.is_shadow ||
        (survey_.memory_kind_of(first) == MemoryKind::local) != (survey_.memory_kind_of(second) == MemoryKind::local)) {
      return false;
    }
    const auto object = survey_.constants[first.operands[0]];
    const auto other_object = survey_.constants[second.operands[0]];
    return (!object || !other_object || object == other_object) && !keep_to_own_place(one, other, since);
  }

  [[nodiscard]] bool shows_order(BlockId loop) const {
    const auto [first, end] = extent_of(loop);
    std::vector<std::uint32_t> seen;
    for (std::uint32_t position = first; position < end; ++position) {
      if (is_shared_access(position)) {
        seen.push_back(position);
        if (std::ranges::any_of(seen, [&](std::uint32_t earlier) { return conflict(earlier, position, first); })) {
          return true;
        }
      }
    }
    return false;
  }

  [[nodiscard]] bool can_run_whole(BlockId loop) const {
    const auto [first, end] = extent_of(loop);
    for (std::uint32_t position = first; position < end; ++position) {
      if (weight_of(first, position) > greatest_weight || !is_translatable(position)) {
        return false;
      }
    }
    return survey_.layout.slice_chunks != 0 || !shows_order(loop);
  }

  void add_shared_accesses(BlockId loop) {
    const auto [first, end] = extent_of(loop);
    for (std::uint32_t position = first; position < end; ++position) {
      if (is_shared_access(position)) {
        shared_accesses_.push_back(position);
      }
    }
  }

  void add(std::uint32_t position) {
    if (!is_translatable(position)) {
      return close_before(position, position + 1);
    }
    if (weight_of(open_.first, position) >= greatest_weight) {
      close_before(position, position);
    }
    if (!is_shared_access(position)) {
      return;
    }
    const auto conflicts = [&](std::uint32_t earlier) { return conflict(earlier, position, UINT32_MAX); };
    if (!open_.needs_whole_slices && std::ranges::any_of(shared_accesses_, conflicts)) {
      open_.needs_whole_slices = survey_.layout.slice_chunks != 0;
      if (!open_.needs_whole_slices) {
        close_before(position, position);
      }
    }
    shared_accesses_.push_back(position);
  }

  void close_before(std::uint32_t end, std::uint32_t next) {
    const std::vector<StepId>& starts = survey_.plan.instruction_starts;
    if (open_.has_loop || starts[end] - starts[open_.first] >= fewest_steps) {
      open_.end = end;
      cuts_.push_back(open_);
    }
    open_ = {.first = next};
    shared_accesses_.clear();
  }

  const PlanSurvey& survey_;
  const ControlFlow& flow_;
  // By header: whether the steps must take the lanes round.
  std::vector<bool> is_broken_;
  // By value: one more than its position, or zero for an input.
  std::vector<std::uint32_t> defined_at_;
  // Of all the instructions before each position.
  std::vector<std::uint32_t> weights_{0};
  bool traces_footprints_ = std::ranges::count(survey_.plan.steps, &footprint_step, &Step::run) != 0;
  std::vector<Cut> cuts_;
  Cut open_;
  std::vector<std::uint32_t> shared_accesses_;
};

}  // namespace

PlanSurvey::PlanSurvey(const Plan& surveyed, const ControlFlow& control_flow, const LaneLayout& lane_layout)
    : plan(surveyed),
      flow(control_flow),
      layout(lane_layout),
      constants(find_constants(plan.code)),
      strides(expect_strides(plan, constants, layout.run_lanes != 0)),
      block_positions{0} {
  for (BlockId id = 0; id < plan.code.blocks.size(); ++id) {
    for (const Instruction& instruction : plan.code.blocks[id].instructions) {
      instructions.push_back(&instruction);
      block_at.push_back(id);
    }
    block_positions.push_back(static_cast<std::uint32_t>(instructions.size()));
  }
}

std::span<const Step> PlanSurvey::steps_of(std::uint32_t position) const {
  const StepId first = plan.instruction_starts[position];
  return std::span(plan.steps).subspan(first, plan.instruction_starts[position + 1] - first);
}

MemoryKind PlanSurvey::memory_kind_of(const Instruction& access) const {
  AddressSpace space = access.space;
  if (const auto allocation = constants[access.operands[0]]; allocation && *allocation < plan.code.objects.size()) {
    const MemoryObject& object = plan.code.objects[*allocation];
    // A structure that is passed by value is the launch's own bytes.
    const bool is_by_value = object.kind == MemoryObject::Kind::argument && object.space != AddressSpace::local;
    space = is_by_value ? AddressSpace::global : object.space;
  }
  if (space == AddressSpace::local || space == AddressSpace::private_memory) {
    return space == AddressSpace::local ? MemoryKind::local : MemoryKind::interleaved;
  }
  return access.writes() ? MemoryKind::writable : MemoryKind::readable;
}

std::vector<Cut> cut_into_regions(const PlanSurvey& survey) { return Cutter(survey).cut(); }

}  // namespace clmimic::sim
