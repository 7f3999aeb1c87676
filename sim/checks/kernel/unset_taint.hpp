// Which of a kernel's values and objects could hold something uninitialised, and where that would have come from.
#pragma once

#include <array>

#include "sim/engine/planning/targets.hpp"

namespace clmimic::sim {

// What is known of an argument's memory when a launch begins.
enum class ArgumentState : std::uint8_t { untracked, all_set, partly_set };
using ArgumentStates = std::vector<ArgumentState>;

// A few of the variables and arguments that a value may come from. It is empty if the value is sure to be set.
class Origins {
 public:
  Origins() { ids_.fill(none); }
  Origins(std::uint32_t id, bool is_global) : has_global_(is_global) {
    ids_.fill(none);
    ids_[0] = id;
  }

  [[nodiscard]] bool is_empty() const { return ids_[0] == none; }
  // Whether it may come from global memory or an image that was not wholly set when the launch began.
  [[nodiscard]] bool has_global() const { return has_global_; }
  [[nodiscard]] std::span<const std::uint32_t> ids() const;
  // True if that changed it.
  bool add(const Origins& other);

 private:
  static constexpr std::uint32_t none = UINT32_MAX;
  // The lowest, in order.
  std::array<std::uint32_t, 5> ids_{};
  bool has_global_ = false;
};

class UnsetTaint {
 public:
  UnsetTaint(const KernelCode& code, const Targets& targets, bool looks_up_addresses, const ArgumentStates& arguments);

  [[nodiscard]] const Origins& of(ValueId value) const { return values_[value]; }
  // Of the memory or the image that an access reaches.
  [[nodiscard]] Origins behind(const Instruction& access) const;
  // Of what a store, an atomic or an image's write puts there.
  [[nodiscard]] Origins stored_by(const Instruction& access) const;

  // Memory is numbered as the objects are, then as the arguments for images, and last comes all that is found by
  // its address.
  [[nodiscard]] std::vector<std::uint32_t> memory_behind(const Instruction& access) const;

  // As in " from 'a' or 'b'". Empty if none has a name.
  [[nodiscard]] std::string describe(const Origins& origins) const;

 private:
  void start_memory(const ArgumentStates& arguments);
  bool spread(BlockId id, const Instruction& instruction);
  [[nodiscard]] std::uint32_t id_of_memory(std::size_t memory) const;

  const KernelCode& code_;
  const Targets& targets_;
  bool looks_up_addresses_;
  // An origin's id is the index of an unset variable, or follows those with the number of some memory.
  std::vector<Origins> values_;
  std::vector<Origins> memory_;
  std::vector<bool> is_tracked_;
  // By value.
  std::vector<std::uint32_t> constants_;
};

}  // namespace clmimic::sim
