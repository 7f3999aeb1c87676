// The bytes that a command reads and writes.
#pragma once

#include <span>

#include "icd/region.hpp"

namespace clmimic::sim {

class Memory;
struct SvmAllocation;

struct CommandAccess {
  [[nodiscard]] bool is_on_host() const { return memory == nullptr && svm == nullptr; }

  // It starts at an address in the host's memory, which for an owner's bytes is where the device has them.
  Region region;
  // The command's work keeps its owner alive. With neither, the bytes are the program's own, or a map's side of them.
  const Memory* memory = nullptr;
  const SvmAllocation* svm = nullptr;
  bool writes = false;
};

// A copy's are its source and then its target. A kernel has only the SVM that it is given, since only running it
// tells what it touches.
using Accesses = std::span<const CommandAccess>;

}  // namespace clmimic::sim
