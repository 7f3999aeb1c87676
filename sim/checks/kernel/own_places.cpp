#include "sim/checks/kernel/own_places.hpp"

#include <algorithm>
#include <map>

#include "sim/engine/planning/rewriting.hpp"

namespace clmimic::sim {
namespace {

// The local id in each dimension, then the group's, then the number of a loop's round.
constexpr std::size_t id_count = 7;
constexpr std::size_t round_id = id_count - 1;
// Nothing overflows 128 bits below this.
constexpr std::uint64_t greatest_count = 1ULL << 40U;
// Of instructions, for one offset.
constexpr int longest_derivation = 64;
constexpr std::size_t largest_family = 64;

// constant + the sum of factor * id, which wraps at the width of its value. The numbers are extended by their sign.
struct Affine {
  [[nodiscard]] bool is_constant() const { return factors == decltype(factors){}; }

  std::uint64_t constant = 0;
  std::array<std::uint64_t, id_count> factors{};
};

Affine wrapped(Affine sum, Width width) {
  const auto wrap = [width](std::uint64_t bits) {
    return width == Width::wide ? bits : static_cast<std::uint64_t>(static_cast<std::int32_t>(bits));
  };
  sum.constant = wrap(sum.constant);
  std::ranges::transform(sum.factors, sum.factors.begin(), wrap);
  return sum;
}

Affine add_multiple(Affine sum, const Affine& other, std::uint64_t times) {
  sum.constant += other.constant * times;
  for (std::size_t id = 0; id < id_count; ++id) {
    sum.factors[id] += other.factors[id] * times;
  }
  return sum;
}

class Prover {
 public:
  Prover(const KernelCode& code, const std::vector<Origin>& origins, const Launch& launch)
      : code_(code), origins_(origins), launch_(launch) {
    counts_[round_id] = 1;
    const Range& range = launch.range;
    for (std::size_t dimension = 0; dimension < 3; ++dimension) {
      counts_[dimension] = range.local_size[dimension];
      counts_[3 + dimension] = (range.global_size[dimension] - 1) / range.local_size[dimension] + 1;
    }
  }

  // Whether the accesses all lie at fixed distances from a place, and those places are far enough apart.
  bool are_apart(std::span<const Instruction* const> accesses, bool is_local) {
    std::optional<Affine> first;
    __int128_t lowest = 0;
    __int128_t end = 0;
    loop_ = ControlFlow::no_loop;
    for (const Instruction* access : accesses) {
      steps_left_ = longest_derivation;
      const std::optional<Affine> offset = derive(access->operands[1]);
      if (!offset || !lies_within(*offset, INT64_MIN, INT64_MAX) ||
          offset->factors != first.value_or(*offset).factors) {
        return false;
      }
      const __int128_t start = static_cast<std::int64_t>(offset->constant);
      lowest = first ? std::min(lowest, start) : start;
      end = std::max(first ? end : start, start + access->bytes());
      first = offset;
    }
    return first && spreads(*first, end - lowest, is_local ? 3 : round_id);
  }

 private:
  [[nodiscard]] bool lies_within(const Affine& sum, std::int64_t least, std::int64_t greatest) const {
    __int128_t lowest = static_cast<std::int64_t>(sum.constant);
    __int128_t highest = lowest;
    for (std::size_t id = 0; id < id_count; ++id) {
      const __int128_t reach =
          __int128_t{static_cast<std::int64_t>(sum.factors[id])} * std::min(counts_[id] - 1, greatest_count);
      (reach < 0 ? lowest : highest) += reach;
    }
    return lowest >= least && highest <= greatest && std::ranges::max(counts_) <= greatest_count;
  }

  // Like the digits of a number, each id must step over all that the finer ones cover.
  [[nodiscard]] bool spreads(const Affine& sum, __int128_t extent, std::size_t ids) const {
    std::array<std::pair<__int128_t, std::uint64_t>, id_count> digits{};
    for (std::size_t id = 0; id < ids; ++id) {
      const __int128_t factor = static_cast<std::int64_t>(sum.factors[id]);
      digits[id] = {factor < 0 ? -factor : factor, counts_[id] - 1};
    }
    std::ranges::sort(digits);
    const bool are_ids_apart = std::ranges::all_of(digits, [&](const auto& digit) {
      const auto [stride, steps] = digit;
      return steps == 0 || stride >= std::exchange(extent, extent + stride * steps);
    });
    // There may be any number of rounds, so each must step over all the rest.
    const __int128_t per_round = static_cast<std::int64_t>(sum.factors[round_id]);
    return are_ids_apart && (per_round == 0 || per_round >= extent || -per_round >= extent);
  }

  [[nodiscard]] std::optional<Affine> of_input(const Input& input) const {
    const Range& range = launch_.range;
    Affine sum;
    if (input.kind == Input::Kind::local_id || input.kind == Input::Kind::group_id) {
      const std::size_t id = input.index + (input.kind == Input::Kind::group_id ? 3 : 0);
      sum.factors[id] = counts_[id] > 1 ? 1 : 0;
    } else if (input.kind == Input::Kind::local_size &&
               range.global_size[input.index] % range.local_size[input.index] != 0) {
      return std::nullopt;
    } else {
      sum.constant = value_of(input, launch_, range.local_size);
    }
    return sum;
  }

  [[nodiscard]] std::optional<Affine> of_operation(const Instruction& instruction, std::span<const Affine> in) const {
    using enum Operation;
    if (std::ranges::all_of(in, &Affine::is_constant)) {
      std::array<std::uint64_t, max_operation_operands> bits{};
      for (std::size_t index = 0; index < in.size(); ++index) {
        bits[index] = in[index].constant & all_ones(code_.value_widths[instruction.operands[index]]);
      }
      return Affine{evaluate(instruction.operation(), instruction.width, std::span(bits).first(in.size()))};
    }
    const auto when = [](bool is_affine, const Affine& sum) { return is_affine ? std::optional(sum) : std::nullopt; };
    switch (instruction.operation()) {
      case add:
        return add_multiple(in[0], in[1], 1);
      case subtract:
        return add_multiple(in[0], in[1], UINT64_MAX);
      case multiply:
        return in[0].is_constant() ? add_multiple({}, in[1], in[0].constant)
                                   : when(in[1].is_constant(), add_multiple({}, in[0], in[1].constant));
      case shift_left:
        return when(in[1].is_constant(), add_multiple({}, in[0], 1ULL << in[1].constant % bits_in(instruction.width)));
      case truncate:
        return in[0];
      case zero_extend:
        return when(lies_within(in[0], 0, UINT32_MAX), in[0]);
      case sign_extend:
        return when(lies_within(in[0], INT32_MIN, INT32_MAX), in[0]);
      default:
        return std::nullopt;
    }
  }

  // It takes the count not to wrap, which would first lead far out of bounds.
  std::optional<Affine> of_counter(const Origin& counter) {
    if (loop_ != ControlFlow::no_loop && loop_ != counter.loop) {
      return std::nullopt;
    }
    loop_ = counter.loop;
    std::optional<Affine> sum = derive(counter.start);
    const std::optional<Affine> step = derive(counter.step);
    if (!sum || !step || !step->is_constant()) {
      return std::nullopt;
    }
    sum->factors[round_id] = step->constant;
    return sum;
  }

  std::optional<Affine> derive(ValueId value) {
    std::optional<Affine> sum;
    const Origin& origin = origins_[value];
    const Instruction* definition = origin.definition;
    if (origin.input != nullptr) {
      sum = of_input(*origin.input);
    } else if (origin.loop != ControlFlow::no_loop && --steps_left_ > 0) {
      sum = of_counter(origin);
    } else if (definition != nullptr && definition->opcode == Opcode::operation && --steps_left_ > 0) {
      std::array<Affine, max_operation_operands> operands;
      for (std::size_t index = 0; index < definition->operands.size(); ++index) {
        const std::optional<Affine> operand = derive(definition->operands[index]);
        if (!operand) {
          return std::nullopt;
        }
        operands[index] = *operand;
      }
      sum = of_operation(*definition, std::span(operands).first(definition->operands.size()));
    }
    return sum ? std::optional(wrapped(*sum, code_.value_widths[value])) : std::nullopt;
  }

  const KernelCode& code_;
  const std::vector<Origin>& origins_;
  const Launch& launch_;
  // How many values each id takes.
  std::array<std::uint64_t, id_count> counts_{};
  int steps_left_ = 0;
  // The one whose rounds the accesses in hand depend on.
  BlockId loop_ = ControlFlow::no_loop;
};

void find_counters(const KernelCode& code, const ControlFlow& flow, BlockId loop, std::vector<Origin>& origins) {
  const std::vector<BlockId>& from = flow.predecessors(loop);
  if (!flow.is_header(loop) || from.size() != 2) {
    return;
  }
  const Instruction& entry = code.blocks[std::ranges::min(from)].terminator();
  const Instruction& back_edge = code.blocks[std::ranges::max(from)].terminator();
  for (std::size_t index = 0; index < back_edge.operands.size(); ++index) {
    const ValueId parameter = code.blocks[loop].parameters[index];
    const Instruction* next = origins[back_edge.operands[index]].definition;
    if (next != nullptr && next->is(Operation::add) && std::ranges::count(next->operands, parameter) == 1) {
      origins[parameter] = {
          .loop = loop, .start = entry.operands[index], .step = next->operands[next->operands[0] == parameter ? 1 : 0]};
    }
  }
}

std::vector<Origin> find_origins(const KernelCode& code, const ControlFlow& flow) {
  std::vector<Origin> origins;
  for (const Instruction* definition : find_definitions(code)) {
    origins.push_back({.definition = definition});
  }
  for (const Input& input : code.inputs) {
    origins[input.value].input = &input;
  }
  for (BlockId id = 0; id < code.blocks.size(); ++id) {
    find_counters(code, flow, id, origins);
  }
  return origins;
}

}  // namespace

OwnPlaces::OwnPlaces(const KernelCode& code, const ControlFlow& flow, const Targets& targets)
    : origins_(find_origins(code, flow)), accesses_(list_accesses(code)), code_(code) {
  // By stretch, which global memory lacks, and by object.
  std::map<std::pair<std::optional<std::size_t>, TargetSet>, Family> families;
  for (std::size_t index = 0; index < accesses_.size(); ++index) {
    const ListedAccess& access = accesses_[index];
    for (TargetSet rest = targets.of(*access.instruction); rest != 0; rest &= rest - 1) {
      const TargetSet object = only_target(std::countr_zero(rest));
      if (access.may_be_in(AddressSpace::local)) {
        families.try_emplace({access.stretch, object}, Family{object, true}).first->second.members.push_back(index);
      }
      if (access.may_be_in(AddressSpace::global)) {
        families.try_emplace({std::nullopt, object}, Family{object, false}).first->second.members.push_back(index);
      }
    }
  }
  for (auto& [key, family] : families) {
    const ValueId allocation = accesses_[family.members.front()].instruction->operands[0];
    const auto is_plain = [&](std::size_t member) {
      const Instruction& access = *accesses_[member].instruction;
      return access.operands[0] == allocation && access.space != AddressSpace::generic;
    };
    const auto writes = [&](std::size_t member) { return accesses_[member].instruction->writes(); };
    if (origins_[allocation].input != nullptr && family.members.size() <= largest_family &&
        std::ranges::all_of(family.members, is_plain) && std::ranges::any_of(family.members, writes)) {
      families_.push_back(std::move(family));
    }
  }
}

std::vector<bool> OwnPlaces::prove(const Launch& launch, TargetSet aliased) const {
  std::vector<bool> is_own(accesses_.size());
  Prover prover(code_, origins_, launch);
  for (const Family& family : families_) {
    std::array<const Instruction*, largest_family> members;
    std::ranges::transform(family.members, members.begin(),
                           [&](std::size_t member) { return accesses_[member].instruction; });
    if ((family.is_local || (family.object & aliased) == 0) &&
        prover.are_apart(std::span(members).first(family.members.size()), family.is_local)) {
      for (const std::size_t member : family.members) {
        is_own[member] = true;
      }
    }
  }
  return is_own;
}

}  // namespace clmimic::sim
