#include "sim/checks/kernel/access_checks.hpp"

#include <algorithm>
#include <bit>

#include "sim/checks/kernel/check_steps.hpp"
#include "sim/checks/kernel/shadow_steps.hpp"
#include "sim/engine/planning/known_zeros.hpp"
#include "sim/engine/planning/rewriting.hpp"

namespace clmimic::sim {
namespace {

constexpr std::uint32_t widest_alignment = 128;

std::uint32_t alignment_of_arguments(const Launch& launch) {
  std::uint64_t bits = widest_alignment;
  for (const Argument& argument : launch.arguments) {
    if (const auto* pointer = std::get_if<PointerArgument>(&argument)) {
      bits |= pointer->allocation.address + pointer->offset;
    }
  }
  return 1U << std::countr_zero(bits);
}

std::vector<AccessPart> used_parts_of(const Instruction& access, const std::vector<std::uint32_t>& uses) {
  if (access.opcode != Opcode::load) {
    return {{0, static_cast<std::uint32_t>(access.bytes())}};
  }
  std::vector<AccessPart> parts;
  for (std::uint32_t element = 0; element < access.results.size(); ++element) {
    const std::uint32_t offset = element * access.element_bytes;
    if (uses[access.results[element]] == 0) {
      continue;
    }
    if (parts.empty() || parts.back().offset + parts.back().bytes != offset) {
      parts.push_back({offset, 0});
    }
    parts.back().bytes += access.element_bytes;
  }
  return parts;
}

class Chooser {
 public:
  Chooser(const KernelCode& code, const PlanOptions& options, const RaceSites& race_sites)
      : code_(code), options_(options), race_sites_(race_sites) {
    if (options.checks_alignment) {
      known_zeros_ = count_known_zeros(code);
    }
    if ((options.restricted_reads | options.restricted_writes) != 0) {
      targets_.emplace(code);
    }
  }

  [[nodiscard]] std::vector<StepFunction> for_access(const Instruction& access, std::size_t index) const {
    std::vector<StepFunction> steps;
    if (access.is_shadow) {
      return is_shadow_store(access, ShadowStore::guarded) ? std::vector<StepFunction>{shadow_guard_step} : steps;
    }
    if (may_be_misaligned(access)) {
      steps.push_back(alignment_step);
    }
    if (may_be_restricted(access)) {
      steps.push_back(restriction_step);
    }
    const bool is_private = access.space == AddressSpace::private_memory;
    if (options_.traces_footprints && !is_private && access.space != AddressSpace::local) {
      steps.push_back(footprint_step);
    }
    if (options_.checks_races && race_sites_.numbers[index] != 0) {
      steps.push_back(race_step);
    }
    if (race_sites_.has_handovers && is_atomic(race_sites_.kinds[index])) {
      steps.push_back(handover_step);
    }
    return steps;
  }

  [[nodiscard]] std::vector<StepFunction> for_image_access(const Instruction& access) const {
    std::vector<StepFunction> steps;
    if (access.is_shadow) {
      return steps;
    }
    if (may_be_restricted(access)) {
      steps.push_back(image_restriction_step);
    }
    if (options_.traces_footprints) {
      steps.push_back(image_footprint_step);
    }
    return steps;
  }

 private:
  // The engine's own memory is aligned for any type.
  [[nodiscard]] bool may_be_misaligned(const Instruction& access) const {
    if (!options_.checks_alignment) {
      return false;
    }
    const bool is_engines = access.space == AddressSpace::local || access.space == AddressSpace::private_memory;
    return known_zeros_[access.operands[1]] < std::countr_zero(access.alignment) ||
           (!is_engines && options_.argument_alignment < access.alignment);
  }

  [[nodiscard]] bool may_be_restricted(const Instruction& access) const {
    const TargetSet restricted =
        (access.reads() ? options_.restricted_reads : 0) | (access.writes() ? options_.restricted_writes : 0);
    return restricted != 0 && (targets_->arguments_of(code_, access) & restricted) != 0;
  }

  const KernelCode& code_;
  const PlanOptions& options_;
  const RaceSites& race_sites_;
  std::vector<std::uint8_t> known_zeros_;
  std::optional<Targets> targets_;
};

}  // namespace

TargetSet find_aliases(const LaunchContext& context, const Targets& targets) {
  const std::vector<MemoryObject>& objects = context.code.objects;
  const auto is_buffer = [&](std::uint32_t allocation) {
    return objects[allocation].kind == MemoryObject::Kind::argument && context.memory[allocation].data != nullptr;
  };
  TargetSet aliased = 0;
  for (std::uint32_t one = 0; one < objects.size(); ++one) {
    if (!is_buffer(one) || !targets.may_write(objects[one].index)) {
      continue;
    }
    const MappedObject& written = context.memory[one];
    for (std::uint32_t other = 0; other < objects.size(); ++other) {
      const MappedObject& second = context.memory[other];
      if (other != one && is_buffer(other) && std::less()(written.data + written.first, second.data + second.end) &&
          std::less()(second.data + second.first, written.data + written.end)) {
        aliased |= only_target(one) | only_target(other);
      }
    }
  }
  return aliased;
}

PlanOptions plan_options_for(const LaunchContext& context, const Targets& targets) {
  const Launch& launch = context.launch;
  PlanOptions options{.first_lane_wins = launch.first_lane_wins,
                      .checks_alignment = is_enabled(Check::alignment) || launch.faults.greatest_alignment != 0,
                      .traces_footprints = launch.traces_footprints,
                      .checks_races = context.races != nullptr};
  if (options.checks_alignment) {
    options.argument_alignment = alignment_of_arguments(launch);
  }
  for (const Restriction& restriction : launch.restrictions) {
    const std::uint32_t argument = restriction.argument;
    options.restricted_reads |= restriction.forbids_reads && targets.may_read(argument) ? only_target(argument) : 0;
    options.restricted_writes |= restriction.forbids_writes && targets.may_write(argument) ? only_target(argument) : 0;
  }
  if (options.checks_races) {
    options.aliased = find_aliases(context, targets);
  }
  return options;
}

AccessChecks::AccessChecks(const KernelCode& code, const PlanOptions& options, const RaceSites& race_sites) {
  const Chooser chooser(code, options, race_sites);
  const bool watches_memory = options.checks_races || options.traces_footprints;
  const std::vector<std::uint32_t> uses = watches_memory ? count_uses(code) : std::vector<std::uint32_t>();
  for (const Block& block : code.blocks) {
    for (const Instruction& instruction : block.instructions) {
      if (is_access(instruction.opcode)) {
        of_accesses_.push_back(chooser.for_access(instruction, of_accesses_.size()));
        if (watches_memory) {
          used_parts_.push_back(used_parts_of(instruction, uses));
        }
      } else if (is_image_access(instruction.opcode)) {
        of_image_accesses_.push_back(chooser.for_image_access(instruction));
      }
    }
  }
}

}  // namespace clmimic::sim
