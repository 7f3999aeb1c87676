#include "sim/checks/kernel/stretches.hpp"

#include <numeric>

namespace clmimic::sim {
namespace {

// Two that the flow joins either way are one, since work-items can be in both at once.
class Stretches {
 public:
  explicit Stretches(std::size_t blocks) : parents_(blocks) { std::iota(parents_.begin(), parents_.end(), 0); }

  std::size_t add() { return parents_.emplace_back(parents_.size()); }
  void join(std::size_t one, std::size_t other) { parents_[root_of(one)] = root_of(other); }

  std::size_t root_of(std::size_t stretch) {
    while (parents_[stretch] != stretch) {
      parents_[stretch] = parents_[parents_[stretch]];
      stretch = parents_[stretch];
    }
    return stretch;
  }

 private:
  std::vector<std::size_t> parents_;
};

}  // namespace

std::vector<ListedAccess> list_accesses(const KernelCode& code) {
  Stretches stretches(code.blocks.size());
  std::vector<ListedAccess> accesses;
  for (BlockId id = 0; id < code.blocks.size(); ++id) {
    std::size_t stretch = id;
    for (const Instruction& instruction : code.blocks[id].instructions) {
      if (instruction.opcode == Opcode::barrier && (instruction.detail & local_fence) != 0) {
        stretch = stretches.add();
      } else if (is_access(instruction.opcode) && !instruction.is_shadow) {
        accesses.push_back({&instruction, stretch});
      }
    }
    for (const BlockId target : code.blocks[id].terminator().successors()) {
      stretches.join(stretch, target);
    }
  }
  for (ListedAccess& access : accesses) {
    access.stretch = stretches.root_of(access.stretch);
  }
  return accesses;
}

}  // namespace clmimic::sim
