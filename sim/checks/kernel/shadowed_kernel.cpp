#include "sim/checks/kernel/shadowed_kernel.hpp"

#include <algorithm>

#include "sim/checks/kernel/shadow_bits.hpp"
#include "sim/checks/kernel/shadow_steps.hpp"
#include "sim/checks/kernel/shadow_values.hpp"

namespace clmimic::sim {
namespace {

bool is_engines(AddressSpace space) { return space == AddressSpace::local || space == AddressSpace::private_memory; }

class Shadower {
 public:
  Shadower(ShadowedKernel& shadowed, const KernelCode& kernel, const ControlFlow& flow, const UnsetTaint& taint)
      : shadowed_(shadowed), kernel_(kernel), flow_(flow), taint_(taint), values_(shadowed.code) {}

  // False if that came to nothing.
  bool add_shadows() {
    std::ranges::for_each(shadowed_.code.blocks, [&](Block& block) { add_parameters(block); });
    for (block_ = 0; block_ < kernel_.blocks.size(); ++block_) {
      output().clear();
      values_.write_to(&output());
      std::ranges::for_each(kernel_.blocks[block_].instructions, [&](const Instruction& each) { add(each); });
    }
    std::vector<Instruction>& entry = shadowed_.code.blocks.front().instructions;
    entry.insert(entry.begin(), prologue_.begin(), prologue_.end());
    for (const auto& [key, known] : places_) {
      shadowed_.places[known.index].origins = taint_.describe(known.origins);
    }
    return !places_.empty();
  }

 private:
  struct KnownPlace {
    std::uint32_t index = 0;
    Origins origins;
  };

  std::vector<Instruction>& output() { return shadowed_.code.blocks[block_].instructions; }
  [[nodiscard]] bool is_tainted(ValueId value) const { return !taint_.of(value).is_empty(); }

  void add_parameters(Block& block) {
    for (const ValueId parameter : std::vector(block.parameters)) {
      if (is_tainted(parameter)) {
        const Width width = values_.width_of(parameter);
        const Shadow shadow{values_.new_value(width), values_.new_value(width)};
        values_[parameter] = shadow;
        block.parameters.insert(block.parameters.end(), {shadow.bits, shadow.any});
      }
    }
  }

  void add(Instruction instruction) {
    const Opcode opcode = instruction.opcode;
    if (is_access(opcode) || is_image_access(opcode)) {
      return add_access(instruction);
    }
    if (opcode == Opcode::jump) {
      pass_shadows(instruction);
    } else if (opcode == Opcode::branch && !instruction.is_incidental) {
      check(instruction, leaves_loop(instruction) ? UnsetUse::loop_exit : UnsetUse::branch, instruction.operands);
    } else if (opcode == Opcode::printf) {
      check(instruction, UnsetUse::printed, instruction.operands);
    }
    output().push_back(instruction);
    if (!instruction.results.empty() && is_tainted(instruction.results.front())) {
      values_.follow(instruction);
    }
  }

  void pass_shadows(Instruction& jump) {
    const std::vector<ValueId>& parameters = kernel_.blocks[jump.targets[0]].parameters;
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      if (const ValueId value = jump.operands[index]; is_tainted(parameters[index])) {
        jump.operands.push_back(values_.bits_of(value));
        jump.operands.push_back(values_.any_as(values_[value].any, values_.width_of(value)));
      }
    }
  }

  [[nodiscard]] bool leaves_loop(const Instruction& branch) const {
    const BlockId loop = flow_.loop_of(block_);
    const auto is_outside = [&](BlockId block) { return block > flow_.last_block_of(loop); };
    return loop != ControlFlow::no_loop && std::ranges::any_of(branch.targets, [&](BlockId target) {
             const Instruction& last = kernel_.blocks[target].terminator();
             return is_outside(target) || (last.opcode == Opcode::jump && is_outside(last.targets[0]));
           });
  }

  std::uint32_t place_of(const Instruction& instruction, UnsetUse use, const Origins& origins) {
    const auto [known, is_new] = places_.try_emplace({instruction.site, use});
    if (is_new) {
      known->second.index = static_cast<std::uint32_t>(shadowed_.places.size());
      shadowed_.places.push_back({instruction.site, use});
    }
    known->second.origins.add(origins);
    return known->second.index;
  }

  void check(const Instruction& user, UnsetUse use, std::span<const ValueId> operands) {
    Origins origins;
    std::ranges::for_each(operands, [&](ValueId operand) { origins.add(taint_.of(operand)); });
    if (!origins.is_empty()) {
      const ValueId any = values_.any_as(values_.any_among(operands), Width::narrow);
      output().push_back({.opcode = Opcode::check_set,
                          .variant = static_cast<std::uint8_t>(use),
                          .is_shadow = true,
                          .site = place_of(user, use, origins),
                          .operands = {any}});
    }
  }

  // Another thread that sees a store must see its shadow too. So shadows are written first, and read last.
  void add_access(const Instruction& access) {
    const bool is_image = is_image_access(access.opcode);
    const std::size_t locating = !is_image ? 2 : access.opcode == Opcode::image_sample ? 5 : 4;
    check(access, is_image ? UnsetUse::coordinate : UnsetUse::address, std::span(access.operands).first(locating));
    if (taint_.behind(access).is_empty()) {
      output().push_back(access);
      return;
    }
    for (const std::uint32_t memory : taint_.memory_behind(access)) {
      shadowed_.has_shadow[memory] = true;
    }
    if (access.opcode == Opcode::store) {
      store_shadow(access);
    } else if (access.opcode == Opcode::atomic) {
      update_shadow(access);
    }
    output().push_back(access);
    if (access.opcode == Opcode::load) {
      load_shadow(access);
    } else if (is_image) {
      access_image_shadow(access);
    }
  }

  Instruction twin_of(const Instruction& access, Opcode opcode) {
    const ValueId allocation =
        values_.apply(Operation::bit_or, access.operands[0], values_.constant(Width::narrow, shadow_allocation_bit));
    const Origins origins = opcode == Opcode::store ? taint_.stored_by(access) : Origins();
    return {.opcode = opcode,
            .width = access.width,
            .element_bytes = access.element_bytes,
            .space = access.space,
            .is_shadow = true,
            .site = place_of(access, UnsetUse::store, origins),
            .operands = {allocation, access.operands[1]}};
  }

  // What turns an element of a shadow in memory into one in a register, and back. It is no_value if nothing need.
  ValueId key_for(const Instruction& twin) {
    const auto compute = [&] {
      const ValueId address = values_.emit({.opcode = Opcode::address_of, .operands = {twin.operands[0]}}, Width::wide);
      if (twin.width == Width::wide) {
        return address;
      }
      const ValueId mask = values_.constant(Width::narrow, UINT64_MAX >> (64 - 8 * twin.element_bytes));
      return values_.apply(Operation::bit_and, values_.apply(Operation::truncate, address), mask);
    };
    if (is_engines(twin.space)) {
      return no_value;
    }
    if (!values_.constant_in(twin.operands[0])) {
      return compute();
    }
    const auto [known, is_new] = keys_.try_emplace({twin.operands[0], twin.element_bytes});
    if (is_new) {
      values_.write_to(&prologue_);
      known->second = compute();
      values_.write_to(&output());
    }
    return known->second;
  }

  ValueId keyed(ValueId bits, ValueId key, Width width) {
    if (bits == no_value) {
      return key != no_value ? key : values_.constant(width, 0);
    }
    return key == no_value ? bits : values_.apply(Operation::bit_xor, bits, key);
  }

  void load_shadow(const Instruction& access) {
    Instruction twin = twin_of(access, Opcode::load);
    const ValueId key = key_for(twin);
    twin.results.resize(access.results.size());
    std::ranges::generate(twin.results, [&] { return values_.new_value(access.width); });
    output().push_back(twin);
    for (std::size_t index = 0; index < twin.results.size(); ++index) {
      const ValueId bits = keyed(twin.results[index], key, access.width);
      values_[access.results[index]] = {access.is_incidental ? bits : values_.spoil(bits), bits};
    }
  }

  void write_shadows(const Instruction& access, const std::vector<ValueId>& shadows, bool only_unset_lanes) {
    Instruction twin = twin_of(access, Opcode::store);
    const ShadowStore kind = is_engines(access.space) ? ShadowStore::plain : ShadowStore::guarded;
    twin.variant = static_cast<std::uint8_t>(only_unset_lanes ? ShadowStore::unset_lanes : kind);
    const ValueId key = key_for(twin);
    for (const ValueId bits : shadows) {
      twin.operands.push_back(keyed(bits, key, access.width));
    }
    output().push_back(std::move(twin));
  }

  // A copy spoils the members that it takes to global memory, unless they may have been unset there to begin with.
  void store_shadow(const Instruction& store) {
    std::vector<ValueId> shadows;
    std::uint32_t members = is_engines(store.space) ? 0 : store.detail;
    for (const ValueId value : std::span(store.operands).subspan(2)) {
      const std::uint32_t of_copy = taint_.of(value).has_global() ? 0 : members;
      shadows.push_back(store.is_incidental ? values_.spoil_bytes(values_[value].bits, of_copy, store.element_bytes)
                                            : values_.spoil(values_[value].bits));
      members >>= store.element_bytes;
    }
    write_shadows(store, shadows, false);
  }

  void update_shadow(const Instruction& atomic) {
    load_shadow(atomic);
    const auto operation = static_cast<AtomicOperation>(atomic.variant);
    const ValueId value = atomic.operands[2];
    if (operation == AtomicOperation::exchange ||
        (operation == AtomicOperation::bit_and && values_.constant_in(value) == 0U)) {
      write_shadows(atomic, {values_.spoil(values_[value].bits)}, false);
    } else if (operation != AtomicOperation::load) {
      const ValueId any = values_.any_among(std::array{atomic.results.front(), value, atomic.operands[3]});
      write_shadows(atomic, {values_.spoilt_if(any, atomic.width).bits}, true);
    }
  }

  void access_image_shadow(const Instruction& access) {
    const bool writes = access.writes();
    Instruction twin = access;
    twin.is_shadow = true;
    twin.site = place_of(access, UnsetUse::store, writes ? taint_.stored_by(access) : Origins());
    for (ValueId& component : std::span(twin.operands).last(writes ? 4 : 0)) {
      component = values_.any_as(values_[component].any, Width::narrow);
    }
    for (ValueId& component : twin.results) {
      const ValueId bits = values_.new_value(Width::narrow);
      values_[std::exchange(component, bits)] = {bits, bits};
    }
    output().push_back(std::move(twin));
  }

  ShadowedKernel& shadowed_;
  const KernelCode& kernel_;
  const ControlFlow& flow_;
  const UnsetTaint& taint_;
  ShadowValues values_;
  BlockId block_ = 0;
  // It goes at the start of the kernel.
  std::vector<Instruction> prologue_;
  // By shadow allocation and size of element.
  std::map<std::pair<ValueId, std::uint8_t>, ValueId> keys_;
  std::map<std::pair<std::uint32_t, UnsetUse>, KnownPlace> places_;
};

}  // namespace

std::unique_ptr<const ShadowedKernel> ShadowedKernel::make(const KernelCode& kernel, const ControlFlow& flow,
                                                           const Targets& targets, bool looks_up_addresses,
                                                           const ArgumentStates& arguments) {
  const UnsetTaint taint(kernel, targets, looks_up_addresses, arguments);
  auto shadowed = std::make_unique<ShadowedKernel>(ShadowedKernel{kernel});
  shadowed->has_shadow.resize(kernel.objects.size() + arguments.size() + 1);
  return Shadower(*shadowed, kernel, flow, taint).add_shadows() ? std::move(shadowed) : nullptr;
}

}  // namespace clmimic::sim
