// Which objects and images a kernel's accesses may reach, whatever its arguments are.
#pragma once

#include "sim/program/kernel_code.hpp"

namespace clmimic::sim {

// A bit for each allocation, or for each image's argument. Those whose numbers are 64 apart share one.
using TargetSet = std::uint64_t;

constexpr TargetSet only_target(std::uint64_t number) { return TargetSet{1} << number % 64; }

class Targets {
 public:
  explicit Targets(const KernelCode& code);

  // For an access to memory or to an image.
  [[nodiscard]] TargetSet of(const Instruction& access) const { return by_value_[access.operands.front()]; }

  // The arguments that it may reach, by index. None for any other instruction.
  [[nodiscard]] TargetSet arguments_of(const KernelCode& code, const Instruction& instruction) const;

  [[nodiscard]] bool may_read(std::uint32_t argument) const { return (read_arguments_ & only_target(argument)) != 0; }
  [[nodiscard]] bool may_write(std::uint32_t argument) const {
    return (written_arguments_ & only_target(argument)) != 0;
  }

 private:
  void trace_values(const KernelCode& code);

  std::vector<TargetSet> by_value_;
  TargetSet read_arguments_ = 0;
  TargetSet written_arguments_ = 0;
};

}  // namespace clmimic::sim
