#include "sim/engine/plan.hpp"

#include <algorithm>
#include <map>

#include "sim/checks/kernel/access_checks.hpp"
#include "sim/checks/kernel/shadow_steps.hpp"
#include "sim/engine/planning/registers.hpp"
#include "sim/engine/planning/rewriting.hpp"
#include "sim/engine/steps/steps.hpp"
#include "sim/engine/work_meter.hpp"

namespace clmimic::sim {
namespace {

struct Copy {
  Slot to;
  Slot from;
  Width width;
};

// Whether lanes store different values at one shared place.
bool is_contested(const Instruction& instruction, const Access& access, const std::vector<Slot>& elements) {
  const bool is_shared = instruction.space == AddressSpace::global || instruction.space == AddressSpace::local;
  return access.writes && is_shared && access.allocation.is_uniform() && !access.offset.index &&
         !std::ranges::all_of(elements, &Slot::is_uniform);
}

// Beyond that of any step.
std::uint32_t extra_effort_of(Opcode opcode) {
  if (opcode == Opcode::load || opcode == Opcode::store) {
    return effort::of_access;
  }
  if (opcode == Opcode::atomic || is_image_access(opcode)) {
    return effort::of_service;
  }
  const bool is_simple = opcode == Opcode::operation || opcode >= Opcode::barrier;
  return is_simple ? 0 : effort::of_math;
}

class StepWriter {
 public:
  StepWriter(Plan& plan, const KernelCode& code, const ControlFlow& flow, const KernelTraits& traits,
             std::vector<AddressMode> modes, Registers& registers, const PlanOptions& options,
             const AccessChecks& checks)
      : plan_(plan),
        code_(code),
        flow_(flow),
        traits_(traits),
        modes_(std::move(modes)),
        registers_(registers),
        options_(options),
        checks_(checks) {}

  void write_all() {
    std::vector<StepId>& starts = plan_.block_starts;
    for (BlockId id = 0; id < code_.blocks.size(); ++id) {
      starts.push_back(static_cast<StepId>(plan_.steps.size()));
      extra_effort_ = 0;
      is_in_loop_ = flow_.loop_of(id) != ControlFlow::no_loop;
      for (const Instruction& instruction : code_.blocks[id].instructions) {
        plan_.instruction_starts.push_back(static_cast<StepId>(plan_.steps.size()));
        extra_effort_ += extra_effort_of(instruction.opcode);
        is_terminator(instruction.opcode) ? write_terminator(id, instruction) : write(instruction);
      }
      plan_.steps.back().effort = static_cast<std::uint32_t>(plan_.steps.size()) - starts.back() + extra_effort_;
    }
    starts.push_back(static_cast<StepId>(plan_.steps.size()));
    plan_.instruction_starts.push_back(starts.back());
    for (Step& step : plan_.steps) {
      step.targets = {starts[step.targets[0]], starts[step.targets[1]]};
    }
  }

 private:
  [[nodiscard]] Slot slot_of(ValueId value) const { return registers_.slots[value]; }

  [[nodiscard]] std::vector<Slot> slots_of(const std::vector<ValueId>& values) const {
    std::vector<Slot> slots(values.size());
    std::ranges::transform(values, slots.begin(), [&](ValueId value) { return slot_of(value); });
    return slots;
  }

  void write(const Instruction& instruction) {
    Step step;
    if (!instruction.results.empty()) {
      step.result = slot_of(instruction.results.front());
    }
    for (std::size_t index = 0; index < std::min(instruction.operands.size(), step.operands.size()); ++index) {
      step.operands[index] = slot_of(instruction.operands[index]);
    }
    if (instruction.opcode == Opcode::operation) {
      step.run = operation_step(instruction.operation(), instruction.width, step.result.is_uniform());
    } else if (instruction.opcode == Opcode::math) {
      step.run = math_step(instruction.width);
      step.detail = instruction.variant;
    } else if (is_access(instruction.opcode)) {
      write_access(instruction, step);
    } else if ((instruction.opcode == Opcode::wave_barrier || instruction.opcode == Opcode::fence) &&
               plan_.race_sites.is_empty()) {
      return;
    } else {
      step.run = instruction.is_shadow ? shadow_service_step(instruction.opcode) : service_step(instruction.opcode);
      step.detail = static_cast<std::uint32_t>(plan_.services.size());
      plan_.services.push_back({instruction.opcode, instruction.variant, instruction.width, instruction.detail,
                                instruction.site, slots_of(instruction.operands), slots_of(instruction.results)});
      if (is_image_access(instruction.opcode)) {
        write_checks(checks_.before_image_access(image_accesses_++), step.detail);
      }
    }
    plan_.steps.push_back(step);
  }

  void write_checks(const std::vector<StepFunction>& checks, std::uint32_t detail) {
    for (const StepFunction check : checks) {
      plan_.steps.push_back({.run = check, .detail = detail});
      extra_effort_ += plan_.race_sites.is_empty() ? effort::of_access : effort::of_check;
    }
  }

  void write_access(const Instruction& instruction, Step& step) {
    const std::vector<Slot> operands = slots_of(instruction.operands);
    auto next = operands.begin();
    Access access{.allocation = *next++,
                  .offset = modes_[instruction.detail],
                  .reads = instruction.reads(),
                  .writes = instruction.writes(),
                  .is_volatile = instruction.is_volatile,
                  .is_in_loop = is_in_loop_,
                  .is_shadow = instruction.is_shadow,
                  .site = instruction.site,
                  .alignment = instruction.alignment,
                  .element_bytes = instruction.element_bytes};
    for (Term& term : std::span(access.offset.uniform).first(access.offset.uniform_count)) {
      term.slot = *next++;
    }
    if (access.offset.index) {
      access.offset.index->slot = *next++;
    }
    std::vector<Slot> elements = slots_of(instruction.results);
    elements.insert(elements.end(), next, operands.end());
    std::ranges::copy(elements, access.elements.begin());

    if (instruction.opcode == Opcode::atomic) {
      access.atomic_operation = static_cast<AtomicOperation>(instruction.variant);
      access.bytes = instruction.element_bytes;
      step.run = atomic_step(instruction.width, access.atomic_operation);
    } else {
      access.bytes = instruction.element_bytes * static_cast<std::uint32_t>(elements.size());
      const Transfer transfer = access.writes              ? Transfer::store
                                : step.result.is_uniform() ? Transfer::uniform_load
                                                           : Transfer::load;
      step.run = transfer_step(transfer, instruction.element_bytes, elements.size());
      if (is_shadow_store(instruction, ShadowStore::unset_lanes)) {
        step.run = unset_lanes_store_step;
      } else if (options_.first_lane_wins && is_contested(instruction, access, elements)) {
        step.run = first_lanes_store_step;
      }
    }
    step.detail = static_cast<std::uint32_t>(plan_.accesses.size());
    access.used_parts = checks_.used_parts(step.detail);
    write_checks(checks_.before_access(step.detail), step.detail);
    plan_.accesses.push_back(access);
  }

  [[nodiscard]] std::vector<Copy> copies_of(const Instruction& jump) const {
    std::vector<Copy> copies;
    for (std::size_t index = 0; index < jump.operands.size(); ++index) {
      const ValueId parameter = code_.blocks[jump.targets[0]].parameters[index];
      if (slot_of(parameter) != slot_of(jump.operands[index])) {
        copies.push_back({slot_of(parameter), slot_of(jump.operands[index]), code_.value_widths[parameter]});
      }
    }
    return copies;
  }

  void write_copy(const Copy& copy) {
    plan_.steps.push_back(
        {.run = copy_step(copy.width, copy.to.is_uniform()), .result = copy.to, .operands = {copy.from}});
  }

  // The copies happen as if at once, so no slot is written while another copy has still to read it.
  void write_copies(std::vector<Copy> copies) {
    std::map<std::int32_t, int> readers;
    for (const Copy& copy : copies) {
      ++readers[copy.from.offset];
    }
    while (!copies.empty()) {
      std::vector<Copy> blocked;
      for (const Copy& copy : copies) {
        if (readers[copy.to.offset] == 0) {
          write_copy(copy);
          --readers[copy.from.offset];
        } else {
          blocked.push_back(copy);
        }
      }
      if (blocked.size() == copies.size()) {
        Copy& in_cycle = blocked.front();
        const Slot spare = spare_slot(in_cycle.from.is_uniform());
        write_copy({spare, in_cycle.from, in_cycle.width});
        --readers[std::exchange(in_cycle.from, spare).offset];
      }
      copies = std::move(blocked);
    }
  }

  Slot spare_slot(bool is_uniform) {
    std::optional<Slot>& spare = spare_slots_[is_uniform ? 1 : 0];
    if (!spare) {
      spare = registers_.add_slot(!is_uniform, Width::wide);
    }
    return *spare;
  }

  [[nodiscard]] bool closes_polling_loop(BlockId from, BlockId to) const {
    return to <= from && std::ranges::binary_search(traits_.polling_loops, to);
  }

  // Skips a block that does nothing but jump. A back edge is where lanes wait for the rest of their loop, so it is
  // skipped only if there can be no others.
  [[nodiscard]] BlockId shortcut(BlockId target, bool is_alone) const {
    const Instruction& first = code_.blocks[target].instructions.front();
    if (first.opcode != Opcode::jump || !copies_of(first).empty()) {
      return target;
    }
    const BlockId onward = first.targets[0];
    return onward > target || (is_alone && !closes_polling_loop(target, onward)) ? onward : target;
  }

  void write_terminator(BlockId id, const Instruction& terminator) {
    // Whether a block that only jumps is skipped must not show in the work.
    const auto size = static_cast<std::uint32_t>(code_.blocks[id].instructions.size());
    const bool only_jumps = size == 1 && terminator.opcode == Opcode::jump;
    Step step{.run = exit_step, .detail = only_jumps ? 0 : size, .targets = terminator.targets};
    if (terminator.opcode == Opcode::jump) {
      write_copies(copies_of(terminator));
      step.run = closes_polling_loop(id, terminator.targets[0]) ? polling_jump_step : jump_step;
    } else if (terminator.opcode == Opcode::branch) {
      step.operands[0] = slot_of(terminator.operands[0]);
      const bool is_uniform = step.operands[0].is_uniform();
      step.run = is_uniform ? uniform_branch_step : branch_step();
      for (StepId& target : step.targets) {
        target = shortcut(target, is_uniform && flow_.predecessors(target).size() == 1);
      }
    }
    plan_.steps.push_back(step);
  }

  Plan& plan_;
  const KernelCode& code_;
  const ControlFlow& flow_;
  const KernelTraits& traits_;
  std::vector<AddressMode> modes_;
  Registers& registers_;
  const PlanOptions& options_;
  const AccessChecks& checks_;
  std::size_t image_accesses_ = 0;
  std::uint32_t extra_effort_ = 0;
  bool is_in_loop_ = false;
  std::array<std::optional<Slot>, 2> spare_slots_;
};

}  // namespace

Plan::Plan(KernelCode original, const ControlFlow& flow, const KernelTraits& traits, const FragmentShape& shape,
           const PlanOptions& options)
    : code(std::move(original)), uniformity(code, flow, shape) {
  if (options.checks_races) {
    race_sites = RaceSites(code, traits, options.aliased, options.keeps_to_own_place);
  }
  const AccessChecks checks(code, options, race_sites);
  std::vector<AddressMode> modes = fold_addresses(code, uniformity);
  remove_dead_code(code, flow);
  fuse_operations(code, uniformity);
  remove_dead_code(code, flow);

  Registers registers(code, flow, uniformity);
  StepWriter(*this, code, flow, traits, std::move(modes), registers, options, checks).write_all();
  for (const Input& input : code.inputs) {
    const bool is_id = input.kind == Input::Kind::group_id || input.kind == Input::Kind::local_id;
    (is_id ? id_inputs : launch_inputs)
        .push_back({input, registers.slots[input.value], code.value_widths[input.value]});
  }
  slots = std::move(registers.slots);
  uniform_bytes = registers.uniform_bytes;
  packed_register_bytes = register_bytes = registers.varying_bytes;
}

}  // namespace clmimic::sim
