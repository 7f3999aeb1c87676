#include "sim/checks/kernel/unset_taint.hpp"

#include <algorithm>

#include "icd/report.hpp"

namespace clmimic::sim {
namespace {

constexpr std::uint32_t not_constant = UINT32_MAX;

bool is_engines(const MemoryObject& object) {
  return object.space == AddressSpace::local || object.kind == MemoryObject::Kind::private_variable;
}

bool reaches_memory(const Instruction& instruction) {
  return is_access(instruction.opcode) || is_image_access(instruction.opcode);
}

}  // namespace

std::span<const std::uint32_t> Origins::ids() const { return {ids_.begin(), std::ranges::find(ids_, none)}; }

bool Origins::add(const Origins& other) {
  const bool gains_global = other.has_global_ && !std::exchange(has_global_, true);
  if (other.is_empty() || ids_ == other.ids_) {
    return gains_global;
  }
  std::array<std::uint32_t, 2 * std::tuple_size_v<decltype(ids_)>> both{};
  std::ranges::set_union(ids_, other.ids_, both.begin());
  const bool has_changed = !std::equal(ids_.begin(), ids_.end(), both.begin());
  std::copy_n(both.begin(), ids_.size(), ids_.begin());
  return has_changed || gains_global;
}

UnsetTaint::UnsetTaint(const KernelCode& code, const Targets& targets, bool looks_up_addresses,
                       const ArgumentStates& arguments)
    : code_(code),
      targets_(targets),
      looks_up_addresses_(looks_up_addresses),
      values_(code.value_widths.size()),
      memory_(code.objects.size() + arguments.size() + 1),
      is_tracked_(memory_.size()),
      constants_(values_.size(), not_constant) {
  for (const Input& input : code.inputs) {
    if (input.kind == Input::Kind::unset) {
      values_[input.value] = Origins(input.index, false);
    } else if (input.kind == Input::Kind::constant) {
      constants_[input.value] = static_cast<std::uint32_t>(input.bits);
    }
  }
  start_memory(arguments);
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (BlockId id = 0; id < code.blocks.size(); ++id) {
      for (const Instruction& instruction : code.blocks[id].instructions) {
        has_changed |= spread(id, instruction);
      }
    }
  }
}

std::uint32_t UnsetTaint::id_of_memory(std::size_t memory) const {
  return static_cast<std::uint32_t>(code_.unset_names.size() + memory);
}

void UnsetTaint::start_memory(const ArgumentStates& arguments) {
  ArgumentStates states;
  for (const MemoryObject& object : code_.objects) {
    const bool is_argument = object.kind == MemoryObject::Kind::argument && object.index < arguments.size();
    states.push_back(is_engines(object) ? ArgumentState::partly_set
                     : is_argument      ? arguments[object.index]
                                        : ArgumentState::untracked);
  }
  states.insert(states.end(), arguments.begin(), arguments.end());
  states.push_back(ArgumentState::partly_set);
  for (std::size_t memory = 0; memory < states.size(); ++memory) {
    is_tracked_[memory] = states[memory] != ArgumentState::untracked;
    const bool is_global = memory >= code_.objects.size() || !is_engines(code_.objects[memory]);
    memory_[memory] =
        states[memory] == ArgumentState::partly_set ? Origins(id_of_memory(memory), is_global) : Origins();
  }
}

std::vector<std::uint32_t> UnsetTaint::memory_behind(const Instruction& access) const {
  const auto objects = static_cast<std::uint32_t>(code_.objects.size());
  const auto elsewhere = static_cast<std::uint32_t>(memory_.size() - 1);
  const bool is_image = is_image_access(access.opcode);
  const std::uint32_t first = is_image ? objects : 0;
  const std::uint32_t count = is_image ? elsewhere - objects : objects;
  if (const std::uint32_t known = constants_[access.operands.front()]; known != not_constant) {
    return known < count && is_tracked_[first + known] ? std::vector{first + known} : std::vector<std::uint32_t>();
  }
  const TargetSet targets = targets_.of(access);
  std::vector<std::uint32_t> found;
  for (std::uint32_t index = 0; index < count; ++index) {
    const bool fits = is_image || access.space == AddressSpace::generic || access.space == code_.objects[index].space;
    if (fits && (targets & only_target(index)) != 0 && is_tracked_[first + index]) {
      found.push_back(first + index);
    }
  }
  if (!is_image && looks_up_addresses_ && targets == UINT64_MAX && access.space != AddressSpace::local &&
      access.space != AddressSpace::private_memory) {
    found.push_back(elsewhere);
  }
  return found;
}

Origins UnsetTaint::behind(const Instruction& access) const {
  Origins origins;
  for (const std::uint32_t memory : memory_behind(access)) {
    origins.add(memory_[memory]);
  }
  return origins;
}

Origins UnsetTaint::stored_by(const Instruction& access) const {
  Origins origins = access.opcode == Opcode::atomic ? behind(access) : Origins();
  for (const ValueId value : std::span(access.operands).subspan(access.opcode == Opcode::image_write ? 4 : 2)) {
    origins.add(values_[value]);
  }
  return origins;
}

// True if it changed something that an earlier instruction may depend on.
bool UnsetTaint::spread(BlockId id, const Instruction& instruction) {
  bool has_changed = false;
  Origins origins;
  if (instruction.opcode == Opcode::jump) {
    const std::vector<ValueId>& parameters = code_.blocks[instruction.targets[0]].parameters;
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      has_changed |=
          values_[parameters[index]].add(values_[instruction.operands[index]]) && instruction.targets[0] <= id;
    }
  } else if (reaches_memory(instruction)) {
    origins = instruction.reads() ? behind(instruction) : Origins();
    if (instruction.writes()) {
      const Origins stored = stored_by(instruction);
      for (const std::uint32_t memory : memory_behind(instruction)) {
        has_changed |= memory_[memory].add(stored);
      }
    }
  } else if (instruction.opcode != Opcode::printf) {
    for (const ValueId operand : instruction.operands) {
      origins.add(values_[operand]);
    }
  }
  for (const ValueId result : instruction.results) {
    values_[result] = origins;
  }
  return has_changed;
}

std::string UnsetTaint::describe(const Origins& origins) const {
  constexpr std::size_t most_names = 4;
  std::vector<std::string> names;
  for (std::size_t id : origins.ids()) {
    std::string_view name;
    if (id < code_.unset_names.size()) {
      name = code_.unset_names[id];
    } else if (id -= code_.unset_names.size(); id < code_.objects.size()) {
      name = code_.objects[id].name;
    } else if (id -= code_.objects.size(); id < code_.argument_names.size()) {
      name = code_.argument_names[id];
    }
    std::string quoted = fmt::format("'{}'", printable(name));
    if (!name.empty() && std::ranges::count(names, quoted) == 0) {
      names.push_back(std::move(quoted));
    }
  }
  if (names.empty()) {
    return {};
  }
  if (origins.ids().size() > most_names) {
    names.resize(std::min(names.size(), most_names));
    names.emplace_back("elsewhere");
  }
  return fmt::format(" from {}", fmt::join(names, " or "));
}

}  // namespace clmimic::sim
