// Lets a test add fault rules to a running driver. The simulator and the replayer each give one out.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clmimic {

struct FaultControl {
  // The extension function's name under which a driver gives out the address of this structure.
  static constexpr const char* name = "clFaultControlCLMIMIC";

  // Returns a number for the rule, whose @N counts from now. For a wrong rule it returns zero, with the reason in
  // `problem`, which is cut to `room` bytes with its terminator.
  std::uint64_t (*add)(const char* rule, char* problem, std::size_t room);
  // Returns how often the rule fired. A device that it lost is back.
  std::uint64_t (*remove)(std::uint64_t number);
};

}  // namespace clmimic
