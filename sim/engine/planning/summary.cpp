#include "sim/engine/planning/summary.hpp"

#include <algorithm>
#include <bit>

#include "sim/engine/planning/rewriting.hpp"
#include "sim/engine/planning/uniformity.hpp"

namespace clmimic::sim {
namespace {

// By object. A read through a pointer that may lead to several counts for all.
std::vector<bool> find_objects_read(const KernelCode& code) {
  const Constants constants = find_constants(code);
  std::vector<bool> is_read(code.objects.size());
  for (const Block& block : code.blocks) {
    for (const Instruction& access : block.instructions) {
      if (access.opcode != Opcode::load && access.opcode != Opcode::atomic && !access.is_volatile) {
        continue;
      }
      const std::optional<std::uint64_t> known = constants[access.operands.front()];
      for (std::size_t object = 0; object < is_read.size(); ++object) {
        const bool may_lead_there = access.space == AddressSpace::generic || access.space == code.objects[object].space;
        is_read[object] = is_read[object] || (known ? *known == object : may_lead_there);
      }
    }
  }
  return is_read;
}

bool has_varying_access(const KernelCode& code, const ControlFlow& flow) {
  const Uniformity uniformity(code, flow, {});
  const auto varies = [&](ValueId value) { return uniformity.varies(value); };
  return std::ranges::any_of(code.blocks, [&](const Block& block) {
    return std::ranges::any_of(block.instructions, [&](const Instruction& instruction) {
      return !is_pure(instruction.opcode) && !is_terminator(instruction.opcode) &&
             std::ranges::any_of(instruction.operands, varies);
    });
  });
}

// A comparison of one dimension's id only bounds the loop over that dimension. Any other must be made for each
// work-item.
bool compares_several_ids(const KernelCode& code) {
  // A bit for each dimension whose id a value is computed from.
  std::vector<unsigned> dimensions(code.value_widths.size());
  for (const Input& input : code.inputs) {
    dimensions[input.value] = input.kind == Input::Kind::local_id ? 1U << input.index : 0;
  }
  for (const Block& block : code.blocks) {
    for (const Instruction& instruction : block.instructions) {
      if (instruction.opcode != Opcode::operation) {
        continue;
      }
      unsigned used = 0;
      for (const ValueId operand : instruction.operands) {
        used |= dimensions[operand];
      }
      if (instruction.operation() < Operation::equal || instruction.operation() > Operation::signed_less_or_equal) {
        dimensions[instruction.results.front()] = used;
      } else if (std::popcount(used) > 1) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

KernelSummary summarize(const KernelCode& code, const ControlFlow& flow) {
  KernelSummary summary{.is_worth_vectorizing = has_varying_access(code, flow) || compares_several_ids(code)};
  const std::vector<bool> is_read = find_objects_read(code);
  for (std::size_t index = 0; index < code.objects.size(); ++index) {
    const MemoryObject& object = code.objects[index];
    if (is_read[index] && object.kind == MemoryObject::Kind::local_variable) {
      summary.local_variables.push_back({object.size, object.alignment});
    } else if (is_read[index] && object.kind == MemoryObject::Kind::private_variable) {
      summary.private_bytes += object.size;
    }
  }
  return summary;
}

}  // namespace clmimic::sim
