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

// What it takes to hide that units run one after another.
enum class Conflict : std::uint8_t { none, needs_whole_slices, needs_cut };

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
        open_.needs_whole_slices = conflict_within(id) == Conflict::needs_whole_slices;
        ordered_ = ordered_in(id);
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

  [[nodiscard]] bool may_show_order(std::uint32_t position) const {
    const Instruction& instruction = *survey_.instructions[position];
    return instruction.opcode == Opcode::wave_barrier ||
           (is_access(instruction.opcode) && survey_.memory_kind_of(instruction) != MemoryKind::interleaved &&
            instruction.space != AddressSpace::constant);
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
    std::int64_t stride = survey_.layout.has_rows ? 0 : std::abs(survey_.strides[address.back()].value_or(0));
    // Where the same lanes store twice, the last of those that share an index wins in either order.
    if (first.writes && second.writes && since == UINT32_MAX && survey_.block_at[one] == survey_.block_at[other]) {
      stride = std::max<std::int64_t>(stride, 1);
    }
    const std::int64_t record = static_cast<std::int64_t>(mode.index->scale) * stride;
    const auto apart = static_cast<std::int64_t>(second.offset.displacement - mode.displacement);
    return apart > -record && apart < record &&
           std::max<std::int64_t>(first.bytes, apart + second.bytes) - std::min<std::int64_t>(0, apart) <= record;
  }

  [[nodiscard]] bool may_meet(const Instruction& first, const Instruction& second) const {
    const auto object = survey_.constants[first.operands[0]];
    const auto other_object = survey_.constants[second.operands[0]];
    if (object && other_object) {
      return object == other_object;
    }
    const bool has_generic = first.space == AddressSpace::generic || second.space == AddressSpace::generic;
    return first.is_shadow == second.is_shadow && (has_generic || first.space == second.space);
  }

  [[nodiscard]] Conflict conflict(std::uint32_t one, std::uint32_t other, std::uint32_t since) const {
    const Instruction& first = *survey_.instructions[one];
    const Instruction& second = *survey_.instructions[other];
    const Conflict within_slices =
        survey_.layout.slice_chunks != 0 ? Conflict::needs_whole_slices : Conflict::needs_cut;
    if (first.opcode == Opcode::wave_barrier || second.opcode == Opcode::wave_barrier) {
      return second.opcode == Opcode::wave_barrier ? within_slices : Conflict::none;
    }
    if ((!first.writes() && !second.writes()) || !may_meet(first, second) || keep_to_own_place(one, other, since)) {
      return Conflict::none;
    }
    // Every unit repeats a uniform load, and they must all find the same.
    const auto is_uniform_load = [&](const Instruction& access) {
      return !access.writes() && !survey_.plan.uniformity.varies(access.results.front());
    };
    const bool is_repeated = !survey_.layout.has_one_group && (is_uniform_load(first) || is_uniform_load(second));
    return is_repeated ? Conflict::needs_cut : within_slices;
  }

  [[nodiscard]] Conflict worst_conflict(std::span<const std::uint32_t> earlier, std::uint32_t position,
                                        std::uint32_t since) const {
    Conflict worst = Conflict::none;
    for (const std::uint32_t each : earlier) {
      worst = std::max(worst, conflict(each, position, since));
    }
    return worst;
  }

  [[nodiscard]] std::vector<std::uint32_t> ordered_in(BlockId loop) const {
    const auto [first, end] = extent_of(loop);
    std::vector<std::uint32_t> ordered;
    for (std::uint32_t position = first; position < end; ++position) {
      if (may_show_order(position)) {
        ordered.push_back(position);
      }
    }
    return ordered;
  }

  // In a loop, an access also meets itself.
  [[nodiscard]] Conflict conflict_within(BlockId loop) const {
    const std::vector<std::uint32_t> ordered = ordered_in(loop);
    Conflict worst = Conflict::none;
    for (std::size_t index = 0; index < ordered.size(); ++index) {
      worst =
          std::max(worst, worst_conflict(std::span(ordered).first(index + 1), ordered[index], extent_of(loop).first));
    }
    return worst;
  }

  [[nodiscard]] bool can_run_whole(BlockId loop) const {
    const auto [first, end] = extent_of(loop);
    for (std::uint32_t position = first; position < end; ++position) {
      if (weight_of(first, position) > greatest_weight || !is_translatable(position)) {
        return false;
      }
    }
    return conflict_within(loop) != Conflict::needs_cut;
  }

  void add(std::uint32_t position) {
    if (!is_translatable(position)) {
      return close_before(position, position + 1);
    }
    if (weight_of(open_.first, position) >= greatest_weight) {
      close_before(position, position);
    }
    if (!may_show_order(position)) {
      return;
    }
    const Conflict worst = worst_conflict(ordered_, position, UINT32_MAX);
    open_.needs_whole_slices |= worst == Conflict::needs_whole_slices;
    if (worst == Conflict::needs_cut) {
      close_before(position, position);
    }
    ordered_.push_back(position);
  }

  void close_before(std::uint32_t end, std::uint32_t next) {
    const std::vector<StepId>& starts = survey_.plan.instruction_starts;
    if (open_.has_loop || starts[end] - starts[open_.first] >= fewest_steps) {
      open_.end = end;
      cuts_.push_back(open_);
    }
    open_ = {.first = next};
    ordered_.clear();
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
  // The open region's instructions that may show the order.
  std::vector<std::uint32_t> ordered_;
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
