#include "sim/checks/kernel/race_sites.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "sim/checks/kernel/stretches.hpp"
#include "sim/engine/planning/rewriting.hpp"

namespace clmimic::sim {
namespace {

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

// The most work-items that a value is sure to be the same for, every time that they compute it.
enum class Sharing : std::uint8_t { item, group, launch };

class Finder {
 public:
  Finder(const KernelCode& code, TargetSet aliased)
      : code_(code), targets_(code), aliased_(aliased), accesses_(list_accesses(code)) {
    find_atomic_memory();
    for (const ListedAccess& listed : accesses_) {
      const Instruction& access = *listed.instruction;
      if (listed.may_be_in(AddressSpace::local)) {
        local_[listed.stretch].add(kind_of(access), targets_.of(access));
      }
      if (listed.may_be_in(AddressSpace::global)) {
        global_.add(kind_of(access), global_targets_of(access));
      }
    }
    find_sharing();
    for (const Block& block : code.blocks) {
      find_covered_reads(block);
    }
  }

  void number_accesses(RaceSites& found, const std::vector<bool>& keeps_to_own_place) {
    std::size_t next = 0;
    for (const Block& block : code_.blocks) {
      for (const Instruction& access : block.instructions) {
        if (!is_access(access.opcode)) {
          continue;
        }
        const bool is_left_out = access.is_shadow || keeps_to_own_place[next] || covered_.contains(&access);
        found.kinds.push_back(kind_of(access));
        found.numbers.push_back(is_left_out ? 0 : number_of(accesses_[next], found));
        next += access.is_shadow ? 0 : 1;
      }
    }
  }

 private:
  void find_atomic_memory() {
    for (const ListedAccess& listed : accesses_) {
      const Instruction& access = *listed.instruction;
      if (access.opcode == Opcode::atomic && access.writes()) {
        updated_ |= targets_.of(access);
        if (access.variant == static_cast<std::uint8_t>(AtomicOperation::compare_exchange)) {
          exchanged_.emplace(access.operands[0], access.operands[1]);
        }
      }
    }
  }

  // OpenCL 1.x has no atomic load. A volatile read stands for one, and so does the guess for a compare-and-exchange.
  [[nodiscard]] AccessKind kind_of(const Instruction& access) const {
    if (access.writes()) {
      return access.opcode == Opcode::atomic ? AccessKind::atomic_update : AccessKind::write;
    }
    const bool is_atomic = access.opcode == Opcode::atomic ||
                           exchanged_.contains({access.operands[0], access.operands[1]}) ||
                           (access.is_volatile && (targets_.of(access) & updated_) != 0);
    return is_atomic ? AccessKind::atomic_read : AccessKind::read;
  }

  std::uint16_t number_of(const ListedAccess& listed, RaceSites& found) {
    const Instruction& access = *listed.instruction;
    const AccessKind kind = kind_of(access);
    const bool is_global =
        listed.may_be_in(AddressSpace::global) && (global_.in_conflict_with(kind) & global_targets_of(access)) != 0;
    const bool is_local = listed.may_be_in(AddressSpace::local) &&
                          (local_[listed.stretch].in_conflict_with(kind) & targets_.of(access)) != 0;
    if (!is_global && !is_local) {
      return 0;
    }
    found.watches_global_memory |= is_global;
    const auto [site, is_new] =
        numbers_.try_emplace(site_of(access), std::min<std::size_t>(found.sites.size() + 1, RaceSites::last_number));
    if (is_new && site->second != RaceSites::last_number) {
      found.sites.push_back(site->first);
    }
    return site->second;
  }

  [[nodiscard]] TargetSet global_targets_of(const Instruction& access) const {
    return targets_.of(access) | ((targets_.of(access) & aliased_) != 0 ? aliased_ : 0);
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
        reads[{access.operands[0], access.operands[1], access.bytes()}] = &access;
      } else if (access.opcode == Opcode::store && !access.is_shadow && site_of(access).common_value.empty()) {
        const auto read = reads.find({access.operands[0], access.operands[1], access.bytes()});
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
    // Two stores of one vector that overlap in part put different elements in one place.
    const bool is_same_in_overlap =
        access.alignment >= access.bytes() || std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
    if (site.kind == AccessKind::write && is_same_in_overlap && least_sharing(values) != Sharing::item) {
      site.common_value.assign(values.begin(), values.end());
      site.is_common_to_groups = least_sharing(values) == Sharing::launch;
    }
    return site;
  }

  const KernelCode& code_;
  Targets targets_;
  TargetSet aliased_;
  std::vector<ListedAccess> accesses_;
  TargetSet updated_ = 0;
  // By allocation and offset.
  std::set<std::pair<ValueId, ValueId>> exchanged_;
  // No barrier orders two groups, so global memory has one stretch.
  Touched global_;
  std::map<std::size_t, Touched> local_;
  std::vector<Sharing> sharing_;
  std::set<const Instruction*> covered_;
  std::map<RaceSite, std::uint16_t> numbers_;
};

// A barrier is a fence too, but a kernel that only counts in local memory between barriers needs no such care.
bool may_hand_over(const KernelCode& code, const KernelTraits& traits) {
  const std::vector<std::uint32_t> uses = count_uses(code);
  bool has_fence = false;
  bool has_atomic = false;
  bool looks_at_atomic = false;
  for (const Block& block : code.blocks) {
    for (const Instruction& instruction : block.instructions) {
      has_fence |= instruction.opcode == Opcode::fence;
      const bool is_poll = instruction.opcode == Opcode::load && instruction.is_volatile;
      has_atomic |= instruction.opcode == Opcode::atomic;
      looks_at_atomic |= (instruction.opcode == Opcode::atomic || is_poll) && uses[instruction.results.front()] != 0;
    }
  }
  return has_atomic && looks_at_atomic && (has_fence || (traits.has_barriers && traits.depends_on_group_order));
}

}  // namespace

RaceSites::RaceSites(const KernelCode& code, const KernelTraits& traits, TargetSet aliased,
                     const std::vector<bool>& keeps_to_own_place) {
  Finder(code, aliased).number_accesses(*this, keeps_to_own_place);
  has_handovers = !sites.empty() && may_hand_over(code, traits);
}

}  // namespace clmimic::sim
