#include "sim/checks/kernel/race_sites.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "sim/engine/planning/rewriting.hpp"

namespace clmimic::sim {
namespace {

AccessKind kind_of(const Instruction& access) {
  if (access.opcode == Opcode::atomic) {
    return access.writes() ? AccessKind::atomic_update : AccessKind::atomic_read;
  }
  return access.writes() ? AccessKind::write : AccessKind::read;
}

bool orders_memory(Opcode opcode) {
  return opcode == Opcode::atomic || opcode == Opcode::barrier || opcode == Opcode::wave_barrier ||
         opcode == Opcode::fence;
}

// The objects that some stretch of the code touches in each way.
class Touched {
 public:
  void add(AccessKind kind, TargetSet targets) { by_kind_[static_cast<std::size_t>(kind)] |= targets; }

  [[nodiscard]] TargetSet changed() const { return by(AccessKind::write) | by(AccessKind::atomic_update); }

  // Every store may meet itself in another work-item.
  [[nodiscard]] TargetSet in_conflict_with(AccessKind kind) const {
    if (kind == AccessKind::read || kind == AccessKind::write) {
      return changed();
    }
    return by(AccessKind::write) | (kind == AccessKind::atomic_update ? by(AccessKind::read) : 0);
  }

 private:
  [[nodiscard]] TargetSet by(AccessKind kind) const { return by_kind_[static_cast<std::size_t>(kind)]; }

  std::array<TargetSet, 4> by_kind_{};
};

// Stretches of code that barriers bound. Two that the flow joins either way are one, since work-items can be in both.
class Stretches {
 public:
  explicit Stretches(std::size_t blocks) : parents_(blocks) { std::iota(parents_.begin(), parents_.end(), 0); }

  std::size_t add() { return parents_.emplace_back(parents_.size()); }
  void join(std::size_t one, std::size_t other) { parents_[root_of(one)] = root_of(other); }

  std::size_t root_of(std::size_t stretch) {
    while (parents_[stretch] != stretch) {
      stretch = parents_[stretch] = parents_[parents_[stretch]];
    }
    return stretch;
  }

 private:
  std::vector<std::size_t> parents_;
};

// The most work-items that a value is sure to be the same for, every time that they compute it.
enum class Sharing : std::uint8_t { item, group, launch };

class Finder {
 public:
  Finder(const KernelCode& code, TargetSet aliased)
      : code_(code), targets_(code), aliased_(aliased), stretches_(code.blocks.size()) {
    for (BlockId id = 0; id < code.blocks.size(); ++id) {
      list_accesses(id);
    }
    for (const auto& [access, stretch] : accesses_) {
      if (is_in(*access, AddressSpace::local)) {
        local_[stretches_.root_of(stretch)].add(kind_of(*access), targets_.of(*access));
      }
      if (is_in(*access, AddressSpace::global)) {
        global_.add(kind_of(*access), global_targets_of(*access));
      }
    }
    find_sharing();
    for (const Block& block : code.blocks) {
      find_covered_reads(block);
    }
  }

  void number_accesses(RaceSites& found) {
    std::map<RaceSite, std::uint16_t> known;
    for (const auto& [access, stretch] : accesses_) {
      const AccessKind kind = kind_of(*access);
      const bool is_global =
          is_in(*access, AddressSpace::global) && (global_.in_conflict_with(kind) & global_targets_of(*access)) != 0;
      const bool is_local = is_in(*access, AddressSpace::local) &&
                            (local_[stretches_.root_of(stretch)].in_conflict_with(kind) & targets_.of(*access)) != 0;
      found.watches_global_memory |= is_global;
      if ((!is_global && !is_local) || covered_.contains(access)) {
        found.numbers.push_back(0);
        continue;
      }
      const auto [site, is_new] =
          known.try_emplace(site_of(*access), std::min<std::size_t>(found.sites.size() + 1, RaceSites::last_number));
      if (is_new && site->second != RaceSites::last_number) {
        found.sites.push_back(site->first);
      }
      found.numbers.push_back(site->second);
    }
  }

 private:
  static bool is_in(const Instruction& access, AddressSpace space) {
    return !access.is_shadow && (access.space == space || access.space == AddressSpace::generic);
  }

  [[nodiscard]] TargetSet global_targets_of(const Instruction& access) const {
    return targets_.of(access) | ((targets_.of(access) & aliased_) != 0 ? aliased_ : 0);
  }

  void list_accesses(BlockId id) {
    std::size_t stretch = id;
    for (const Instruction& instruction : code_.blocks[id].instructions) {
      if (instruction.opcode == Opcode::barrier && (instruction.detail & local_fence) != 0) {
        stretch = stretches_.add();
      } else if (is_access(instruction.opcode)) {
        accesses_.emplace_back(&instruction, stretch);
      }
    }
    for (const BlockId target : code_.blocks[id].terminator().successors()) {
      stretches_.join(stretch, target);
    }
  }

  [[nodiscard]] Sharing least_sharing(std::span<const ValueId> values) const {
    Sharing least = Sharing::launch;
    for (const ValueId value : values) {
      least = std::min(least, sharing_[value]);
    }
    return least;
  }

  [[nodiscard]] bool reads_fixed_memory(const Instruction& instruction) const {
    return instruction.opcode == Opcode::load &&
           (instruction.space == AddressSpace::constant ||
            (instruction.space == AddressSpace::global && (global_targets_of(instruction) & global_.changed()) == 0));
  }

  void find_sharing() {
    sharing_.resize(code_.value_widths.size(), Sharing::item);
    for (const Input& input : code_.inputs) {
      const bool is_of_group = input.kind == Input::Kind::group_id;
      sharing_[input.value] = input.kind == Input::Kind::local_id ? Sharing::item
                              : is_of_group                       ? Sharing::group
                                                                  : Sharing::launch;
    }
    for (const Block& block : code_.blocks) {
      for (const Instruction& instruction : block.instructions) {
        if (is_pure(instruction.opcode) || reads_fixed_memory(instruction)) {
          for (const ValueId result : instruction.results) {
            sharing_[result] = least_sharing(instruction.operands);
          }
        }
      }
    }
  }

  // A read is left out if its work-item goes on to write the same bytes, since that is in conflict with all that it is.
  void find_covered_reads(const Block& block) {
    std::map<std::tuple<ValueId, ValueId, std::size_t>, const Instruction*> reads;
    for (const Instruction& access : block.instructions) {
      if (access.opcode == Opcode::load && !access.is_shadow) {
        reads[{access.operands[0], access.operands[1], access.element_bytes * access.results.size()}] = &access;
      } else if (access.opcode == Opcode::store && !access.is_shadow && site_of(access).common_value.empty()) {
        const auto read =
            reads.find({access.operands[0], access.operands[1], access.element_bytes * (access.operands.size() - 2)});
        if (read != reads.end()) {
          covered_.insert(read->second);
        }
      } else if (orders_memory(access.opcode)) {
        reads.clear();
      }
    }
  }

  [[nodiscard]] RaceSite site_of(const Instruction& access) const {
    RaceSite site{.site = access.site, .kind = kind_of(access)};
    const std::span values = std::span(access.operands).subspan(2);
    if (site.kind == AccessKind::write && least_sharing(values) != Sharing::item) {
      site.common_value.assign(values.begin(), values.end());
      site.is_common_to_groups = least_sharing(values) == Sharing::launch;
    }
    return site;
  }

  const KernelCode& code_;
  Targets targets_;
  TargetSet aliased_;
  Stretches stretches_;
  // Each with its stretch.
  std::vector<std::pair<const Instruction*, std::size_t>> accesses_;
  // No barrier orders two groups, so global memory has one stretch.
  Touched global_;
  std::map<std::size_t, Touched> local_;
  std::vector<Sharing> sharing_;
  std::set<const Instruction*> covered_;
};

// A barrier is a fence too, but a kernel that only counts in local memory between barriers needs no such care.
bool may_hand_over(const KernelCode& code, const KernelTraits& traits) {
  const std::vector<std::uint32_t> uses = count_uses(code);
  bool has_fence = false;
  bool looks_at_atomic = false;
  for (const Block& block : code.blocks) {
    for (const Instruction& instruction : block.instructions) {
      has_fence |= instruction.opcode == Opcode::fence;
      looks_at_atomic |= instruction.opcode == Opcode::atomic && uses[instruction.results.front()] != 0;
    }
  }
  return looks_at_atomic && (has_fence || (traits.has_barriers && traits.depends_on_group_order));
}

}  // namespace

RaceSites::RaceSites(const KernelCode& code, const KernelTraits& traits, TargetSet aliased) {
  Finder(code, aliased).number_accesses(*this);
  has_handovers = !sites.empty() && may_hand_over(code, traits);
}

}  // namespace clmimic::sim
