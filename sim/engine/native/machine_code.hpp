// Bytes from the compiler, in memory that may be executed and not written.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "sim/program/region_call.hpp"

namespace clmimic::sim {

// Nothing if this CPU, or the limit on vectors, allows none.
std::optional<InstructionSet> instruction_set_for_machine_code();

class MachineCode {
 public:
  // Null if the system allows no such memory.
  static std::unique_ptr<MachineCode> load(std::string_view bytes);

  MachineCode(void* start, std::size_t size) : start_(start), size_(size) {}
  MachineCode(const MachineCode&) = delete;
  MachineCode& operator=(const MachineCode&) = delete;
  ~MachineCode();

  [[nodiscard]] RegionFunction function_of(std::size_t region) const;

 private:
  void* start_;
  std::size_t size_;
};

}  // namespace clmimic::sim
