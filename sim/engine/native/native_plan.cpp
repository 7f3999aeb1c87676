#include "sim/engine/native/native_plan.hpp"

#include <unordered_map>

#include "sim/checks/kernel/check_steps.hpp"
#include "sim/engine/native/cutting.hpp"
#include "sim/engine/native/region_runner.hpp"
#include "sim/engine/planning/rewriting.hpp"

namespace clmimic::sim {
namespace {

// What all the regions of a plan are described from.
struct Whole {
  explicit Whole(const PlanSurvey& plan_survey)
      : survey(plan_survey), uses(count_uses(survey.plan.code)), is_input(uses.size()), recipes(uses.size()) {
    for (const Input& input : survey.plan.code.inputs) {
      is_input[input.value] = true;
    }
    for (const Instruction* instruction : survey.instructions) {
      if (instruction->opcode == Opcode::operation) {
        note_recipe(*instruction);
      }
    }
  }

  void note_recipe(const Instruction& operation) {
    constexpr std::uint32_t longest = 12;
    std::uint32_t length = 1;
    for (const ValueId operand : operation.operands) {
      length += is_input[operand] ? 0 : recipes[operand].length;
    }
    if (const ValueId result = operation.results.front(); length <= longest && survey.strides[result]) {
      recipes[result] = {&operation, length};
    }
  }

  const PlanSurvey& survey;
  std::vector<std::uint32_t> uses;
  std::vector<bool> is_input;

  // How a value follows from the kernel's inputs. To work it out again as a scalar is cheaper than to test its stride.
  struct Recipe {
    const Instruction* operation = nullptr;
    std::uint32_t length = 1U << 16U;
  };
  std::vector<Recipe> recipes;
};

// Copies a cut into a program of its own. Its first block only leads to the cut's, and each exit is a block at the end.
class RegionDescriber {
 public:
  RegionDescriber(const Whole& whole, const Cut& cut, std::vector<NativePlan::Fallback>& fallbacks)
      : whole_(whole),
        survey_(whole.survey),
        plan_(survey_.plan),
        cut_(cut),
        first_block_(survey_.block_at[cut.first]),
        last_block_(survey_.block_at[cut.end - 1]),
        fallbacks_(fallbacks) {
    region.least_chunks = cut.needs_whole_slices ? survey_.layout.slice_chunks : 1;
    region.blocks.resize(number_of(last_block_) + 1);
    describe_entry();
    for (std::uint32_t position = cut.first; position < cut.end; ++position) {
      describe(position);
    }
    if (!is_terminator(survey_.instructions[cut.end - 1]->opcode)) {
      const BlockId exit = exit_to(plan_.instruction_starts[cut.end], {});
      region.blocks[number_of(last_block_)].instructions.push_back({.opcode = Opcode::jump, .targets = {exit}});
    }
    for (const auto& [value, own] : copies_) {
      region.values[own.id].is_output = own.is_made_here && own.uses < whole.uses[value];
    }
    region.exits = static_cast<std::uint32_t>(exits.size());
  }

  CodeRegion region;
  std::vector<StepId> exits;
  std::array<bool, 2> skips_tracing{};

 private:
  struct Copy {
    ValueId id;
    bool is_made_here = true;
    std::uint32_t uses = 0;
  };

  [[nodiscard]] BlockId number_of(BlockId block) const { return block - first_block_ + 1; }

  [[nodiscard]] bool starts_with_loop(BlockId header) const { return cut_.has_loop && header == first_block_; }

  ValueId add_value(ValueId like, RegionValue::Source source) {
    region.values.push_back({.width = plan_.code.value_widths[like],
                             .slot = plan_.slots[like],
                             .source = source,
                             .constant = survey_.constants[like],
                             .stride = survey_.strides[like]});
    return static_cast<ValueId>(region.values.size() - 1);
  }

  ValueId define(ValueId value) { return (copies_[value] = {add_value(value, RegionValue::Source::region)}).id; }

  ValueId use(ValueId value) {
    using enum RegionValue::Source;
    if (!copies_.contains(value)) {
      const bool is_made_again = whole_.recipes[value].operation != nullptr && plan_.uniformity.varies(value);
      const ValueId own =
          is_made_again ? make_again(value) : add_value(value, whole_.is_input[value] ? kernel_input : earlier_step);
      copies_[value] = {.id = own, .is_made_here = false};
    }
    ++copies_[value].uses;
    return copies_[value].id;
  }

  // What it was made from may have left its slot by now, so that is made again too.
  ValueId make_again(ValueId value) {
    if (whole_.is_input[value]) {
      return use(value);
    }
    if (!made_again_.contains(value)) {
      const Instruction& original = *whole_.recipes[value].operation;
      Instruction copy{.opcode = original.opcode, .variant = original.variant, .width = original.width};
      std::ranges::transform(original.operands, std::back_inserter(copy.operands),
                             [&](ValueId operand) { return make_again(operand); });
      copy.results = {made_again_[value] = add_value(value, RegionValue::Source::region)};
      std::vector<Instruction>& first = region.blocks.front().instructions;
      first.insert(first.end() - 1, std::move(copy));
    }
    return made_again_[value];
  }

  void describe_entry() {
    Instruction jump{.opcode = Opcode::jump, .targets = {number_of(first_block_)}};
    for (BlockId id = first_block_; id <= last_block_; ++id) {
      if (id == first_block_ && !starts_with_loop(id)) {
        continue;
      }
      for (const ValueId parameter : plan_.code.blocks[id].parameters) {
        if (id == first_block_) {
          jump.operands.push_back(add_value(parameter, RegionValue::Source::earlier_step));
        }
        region.blocks[number_of(id)].parameters.push_back(define(parameter));
      }
    }
    region.blocks.front().instructions.push_back(std::move(jump));
  }

  BlockId exit_to(StepId step, std::span<const ValueId> parameters) {
    const auto number = static_cast<std::uint32_t>(std::ranges::find(exits, step) - exits.begin());
    if (number == exits.size()) {
      exits.push_back(step);
      Block block{.parameters = {}, .instructions = {{.opcode = Opcode::exit, .detail = number}}};
      for (const ValueId parameter : parameters) {
        block.parameters.push_back(add_value(parameter, RegionValue::Source::region));
        region.values.back().is_output = true;
      }
      region.blocks.push_back(std::move(block));
    }
    return number_of(last_block_) + 1 + number;
  }

  BlockId target_for(BlockId target) {
    const bool is_inside = target <= last_block_ && (target > first_block_ || starts_with_loop(target));
    return is_inside ? number_of(target) : exit_to(plan_.block_starts[target], plan_.code.blocks[target].parameters);
  }

  void describe(std::uint32_t position) {
    const Instruction& original = *survey_.instructions[position];
    const std::span steps = survey_.steps_of(position);
    if (steps.empty()) {
      return;
    }
    Instruction copy{.opcode = original.opcode,
                     .variant = original.variant,
                     .width = original.width,
                     .element_bytes = original.element_bytes};
    std::ranges::transform(original.operands, std::back_inserter(copy.operands),
                           [&](ValueId value) { return use(value); });
    std::ranges::transform(original.results, std::back_inserter(copy.results),
                           [&](ValueId value) { return define(value); });
    if (is_access(original.opcode)) {
      copy.detail = describe_access(position);
    } else if (is_terminator(original.opcode)) {
      copy.detail = steps.back().detail;
      std::ranges::transform(original.successors(), copy.targets.begin(), [&](BlockId to) { return target_for(to); });
    }
    if (original.opcode == Opcode::exit) {
      copy.opcode = Opcode::jump;
      copy.targets[0] = exit_to(NativePlan::no_step, {});
    }
    region.blocks[number_of(survey_.block_at[position])].instructions.push_back(std::move(copy));
  }

  std::uint32_t describe_access(std::uint32_t position) {
    const Instruction& instruction = *survey_.instructions[position];
    const Access& access = survey_.access_at(position);
    NativePlan::Fallback fallback{.steps = survey_.steps_of(position), .values = {}};
    std::uint8_t place = 0;
    for (const std::vector<ValueId>* values : {&instruction.operands, &instruction.results}) {
      for (const ValueId value : *values) {
        if (!whole_.is_input[value]) {
          fallback.values.push_back({plan_.slots[value], plan_.code.value_widths[value], place});
        }
        ++place;
      }
    }
    const auto has_step = [&](StepFunction check) {
      return std::ranges::count(fallback.steps, check, &Step::run) != 0;
    };
    skips_tracing[access.is_in_loop ? 1 : 0] |= has_step(footprint_step);
    region.accesses.push_back({.offset = access.offset,
                               .kind = survey_.memory_kind_of(instruction),
                               .alignment = has_step(alignment_step) ? access.alignment : 1,
                               .number = static_cast<std::uint32_t>(fallbacks_.size())});
    fallbacks_.push_back(std::move(fallback));
    return static_cast<std::uint32_t>(region.accesses.size() - 1);
  }

  const Whole& whole_;
  const PlanSurvey& survey_;
  const Plan& plan_;
  const Cut& cut_;
  BlockId first_block_;
  BlockId last_block_;
  std::vector<NativePlan::Fallback>& fallbacks_;
  std::unordered_map<ValueId, Copy> copies_;
  std::unordered_map<ValueId, ValueId> made_again_;
};

}  // namespace

NativePlan::NativePlan(const Plan& plan, const ControlFlow& flow, const LaneLayout& layout, RegionSet& request)
    : steps(plan.steps), entry_at(steps.size()) {
  // A branch that skipped a block could land inside a region.
  for (BlockId id = 0; id < plan.code.blocks.size(); ++id) {
    const std::array<BlockId, 2>& targets = plan.code.blocks[id].terminator().targets;
    steps[plan.block_starts[id + 1] - 1].targets = {plan.block_starts[targets[0]], plan.block_starts[targets[1]]};
  }
  const PlanSurvey survey(plan, flow, layout);
  const Whole whole(survey);
  request.layout = layout;
  for (const Cut& cut : cut_into_regions(survey)) {
    RegionDescriber described(whole, cut, fallbacks);
    if (described.exits.size() <= max_region_exits) {
      request.regions.push_back(std::move(described.region));
      entries.emplace_back(nullptr, plan.instruction_starts[cut.first], plan.instruction_starts[cut.end],
                           std::move(described.exits), described.skips_tracing);
    }
  }
}

void NativePlan::install(std::unique_ptr<MachineCode> machine_code) {
  code = std::move(machine_code);
  for (std::size_t region = 0; region < entries.size(); ++region) {
    Entry& entry = entries[region];
    entry.function = code->function_of(region);
    entry_at[entry.first] = &entry;
    steps[entry.first].run = region_step;
  }
}

}  // namespace clmimic::sim
