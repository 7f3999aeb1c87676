#include "sim/compiler/native/values.hpp"

#include <llvm/ADT/SmallVectorExtras.h>

namespace clmimic::sim {
namespace {

constexpr llvm::Align slot_alignment = llvm::Align::Constant<64>();

}  // namespace

UnitValues::UnitValues(Unit& unit, const CodeRegion& region, const OperationLibrary& operations)
    : unit_(unit),
      region_(region),
      operations_(operations),
      crosses_blocks_(region.values.size()),
      is_read_ahead_(region.values.size()),
      variables_(region.values.size()),
      uniform_inputs_(region.values.size()) {
  std::vector<const Block*> homes(region.values.size());
  for (const Block& block : region.blocks) {
    for (const Instruction& instruction : block.instructions) {
      for (const ValueId operand : instruction.operands) {
        crosses_blocks_[operand] = crosses_blocks_[operand] || homes[operand] != &block;
      }
      for (const ValueId result : instruction.results) {
        homes[result] = &block;
      }
    }
  }
}

llvm::Value* UnitValues::uniform_slot(Slot slot) {
  return unit_.at(unit_.call_member(unit_.getPtrTy(), offsetof(RegionCall, frame)), slot.offset);
}

llvm::Value* UnitValues::read_uniform(ValueId value) {
  llvm::Value*& input = uniform_inputs_[value];
  if (input == nullptr) {
    input = unit_.before_units([&] { return unit_.CreateLoad(type_of(value), uniform_slot(described(value).slot)); });
  }
  return input;
}

UnitValue UnitValues::read_varying(ValueId value) {
  const RegionValue& facts = described(value);
  llvm::Type* type = type_of(value);
  UnitValue read;
  for (std::uint32_t chunk = 0; chunk < unit_.chunks; ++chunk) {
    llvm::Value* place = unit_.at(unit_.frame_of(chunk), facts.slot.offset);
    read.chunks.push_back(unit_.CreateAlignedLoad(unit_.chunk_of(type), place, slot_alignment));
  }
  if (facts.stride && facts.source == RegionValue::Source::kernel_input) {
    read.progression = {{}, *facts.stride, unit_.getTrue()};
    for (std::uint32_t lane = 0; lane < unit_.lanes(); lane += unit_.run_lanes) {
      const auto offset = static_cast<std::int64_t>(lane % chunk_lanes * bits_in(facts.width) / 8);
      read.progression->starts.push_back(
          unit_.CreateLoad(type, unit_.at(unit_.frame_of(lane / chunk_lanes), facts.slot.offset + offset)));
    }
  } else if (facts.stride) {
    read.progression = unit_.test_progression(read.chunks, active_, *facts.stride, unit_.run_lanes);
  }
  return read;
}

// Its parts are the scalar or the chunks, and then any progression's starts and whether it holds.
const Variable& UnitValues::variable_of(ValueId value) {
  if (!variables_[value].exists()) {
    llvm::Type* type = type_of(value);
    llvm::SmallVector<llvm::Type*> types{type};
    if (described(value).varies()) {
      types.assign(unit_.chunks, unit_.chunk_of(type));
    }
    if (has_progression(value)) {
      types.append(unit_.lanes() / unit_.run_lanes, type);
      types.push_back(unit_.getInt1Ty());
    }
    variables_[value] = Variable(unit_, types);
  }
  return variables_[value];
}

void UnitValues::hold(ValueId value, const UnitValue& held) {
  Parts parts = held.scalar != nullptr ? Parts{held.scalar} : held.chunks;
  if (has_progression(value)) {
    parts.append(held.progression->starts);
    parts.push_back(held.progression->holds);
  }
  variable_of(value).set(unit_, parts);
}

void UnitValues::start_block(const LaneMask& mask) {
  in_block_.clear();
  mask_ = mask;
}

void UnitValues::read_ahead(const Block& block) {
  for (const Instruction& instruction : block.instructions) {
    for (const ValueId value : instruction.operands) {
      if (described(value).source != RegionValue::Source::region && described(value).varies() &&
          !is_read_ahead_[value]) {
        is_read_ahead_[value] = true;
        hold(value, read_varying(value));
      }
    }
  }
}

void UnitValues::forget_results(const Block& block) {
  for (const Instruction& instruction : block.instructions) {
    for (const ValueId result : instruction.results) {
      if (crosses_blocks_[result]) {
        variable_of(result).forget(unit_);
      }
    }
  }
}

void UnitValues::forget_parameters(const Block& block) {
  for (const ValueId parameter : block.parameters) {
    variable_of(parameter).forget(unit_);
  }
}

UnitValue UnitValues::get(ValueId value) {
  const RegionValue& facts = described(value);
  const bool is_input = facts.source != RegionValue::Source::region;
  if (is_input && !facts.varies()) {
    return {.scalar = facts.constant ? llvm::ConstantInt::get(type_of(value), *facts.constant) : read_uniform(value)};
  }
  if (const auto known = in_block_.find(value); known != in_block_.end()) {
    return known->second;
  }
  if (is_input && !is_read_ahead_[value]) {
    return in_block_[value] = read_varying(value);
  }
  const Parts parts = variable_of(value).get(unit_);
  UnitValue held;
  if (facts.varies()) {
    held.chunks.assign(parts.begin(), parts.begin() + unit_.chunks);
  } else {
    held.scalar = parts.front();
  }
  if (has_progression(value)) {
    held.progression = {Parts(parts.begin() + unit_.chunks, parts.end() - 1), *facts.stride, parts.back()};
  }
  return in_block_[value] = held;
}

Parts UnitValues::chunks_of(ValueId value) {
  const UnitValue found = get(value);
  return found.scalar != nullptr ? Parts(unit_.chunks, unit_.splat(found.scalar)) : found.chunks;
}

Progression UnitValues::progression_of(ValueId value) {
  const UnitValue found = get(value);
  return found.progression ? *found.progression
                           : Progression{Parts(unit_.lanes() / unit_.run_lanes, found.scalar), 0, unit_.getTrue()};
}

void UnitValues::define(ValueId value, UnitValue computed) {
  if (crosses_blocks_[value]) {
    hold(value, computed);
  }
  write_out(value, computed, nullptr);
  in_block_[value] = std::move(computed);
}

void UnitValues::write_out(ValueId value, const UnitValue& written, const LaneMask* only) {
  const RegionValue& facts = described(value);
  if (!facts.is_output) {
    return;
  }
  if (!facts.varies()) {
    Variable& output = uniform_outputs_[facts.slot.offset];
    if (!output.exists()) {
      output = Variable(unit_, {type_of(value)});
      unit_.before_units([&] { output.set(unit_, {unit_.CreateLoad(type_of(value), uniform_slot(facts.slot))}); });
    }
    return output.set(unit_, {written.scalar});
  }
  for (std::uint32_t chunk = 0; chunk < unit_.chunks; ++chunk) {
    llvm::Value* place = unit_.at(unit_.frame_of(chunk), facts.slot.offset);
    llvm::Value* lanes = written.chunks[chunk];
    if (only != nullptr) {
      lanes = unit_.CreateSelect(only->chunks[chunk], lanes,
                                 unit_.CreateAlignedLoad(lanes->getType(), place, slot_alignment));
    }
    unit_.CreateAlignedStore(lanes, place, slot_alignment);
  }
}

void UnitValues::write_out_parameters(const Block& block) {
  for (const ValueId parameter : block.parameters) {
    if (described(parameter).is_output) {
      write_out(parameter, get(parameter), &mask_);
    }
  }
}

void UnitValues::write_out_uniform_values() {
  for (const auto& [offset, output] : uniform_outputs_) {
    unit_.CreateAlignedStore(unit_.splat(output.get(unit_).front()), uniform_slot({offset}), slot_alignment);
  }
}

void UnitValues::pass(const Instruction& jump, const LaneMask* only) {
  const std::vector<ValueId>& parameters = region_.blocks[jump.targets[0]].parameters;
  llvm::SmallVector<UnitValue, 2> passed;
  for (const auto& [parameter, operand] : llvm::zip_equal(parameters, jump.operands)) {
    UnitValue& value = passed.emplace_back(get(operand));
    if (described(parameter).varies()) {
      value = {.chunks = chunks_of(operand)};
    }
    if (has_progression(parameter)) {
      value.progression = progression_of(operand);
    }
  }
  for (const auto& [parameter, value] : llvm::zip_equal(parameters, passed)) {
    const Parts before = only != nullptr && value.scalar == nullptr ? variable_of(parameter).get(unit_) : Parts();
    for (std::uint32_t chunk = 0; chunk < unit_.chunks && !before.empty(); ++chunk) {
      value.chunks[chunk] = unit_.CreateSelect(only->chunks[chunk], value.chunks[chunk], before[chunk]);
    }
    hold(parameter, value);
  }
}

void UnitValues::test_parameters(const Block& block, const LaneMask& mask) {
  start_block(mask);
  for (const ValueId parameter : block.parameters) {
    if (has_progression(parameter)) {
      UnitValue value = get(parameter);
      value.progression = unit_.test_progression(value.chunks, mask, value.progression->stride, unit_.run_lanes);
      hold(parameter, value);
    }
  }
}

llvm::Value* UnitValues::apply(const Instruction& operation, llvm::ArrayRef<llvm::Value*> operands) {
  const bool is_signed = operation.is(Operation::signed_divide);
  if (is_signed || operation.is(Operation::unsigned_divide)) {
    // LLVM multiplies instead, where the quotient has no special case.
    const std::uint64_t divisor = described(operation.operands[1]).constant.value_or(0);
    if (divisor != 0 && divisor != all_ones(operation.width)) {
      return is_signed ? unit_.CreateSDiv(operands[0], operands[1]) : unit_.CreateUDiv(operands[0], operands[1]);
    }
  }
  return operations_.apply(unit_, operation.operation(), operation.width, operands);
}

void UnitValues::compute(const Instruction& operation) {
  const ValueId result = operation.results.front();
  const bool varies = described(result).varies();
  llvm::SmallVector<Parts, max_operation_operands> operands;
  for (const ValueId operand : operation.operands) {
    if (described(operand).varies()) {
      operands.push_back(get(operand).chunks);
      continue;
    }
    llvm::Value* scalar = get(operand).scalar;
    operands.emplace_back(unit_.chunks, varies ? unit_.splat(scalar) : scalar);
  }
  const auto in_chunk = [&](std::uint32_t chunk) {
    return apply(operation, llvm::map_to_vector(operands, [&](const Parts& parts) { return parts[chunk]; }));
  };
  if (!varies) {
    return define(result, {.scalar = in_chunk(0)});
  }
  UnitValue computed{.chunks = llvm::map_to_vector(llvm::seq(unit_.chunks), in_chunk)};
  if (has_progression(result)) {
    // A scalar might give another NaN than a vector does.
    const bool has_floats = operations_.takes_floats(operation.operation(), operation.width);
    computed.progression = has_floats ? unit_.test_progression(computed.chunks, mask_, 0, unit_.run_lanes)
                                      : compute_progression(operation);
  }
  define(result, std::move(computed));
}

// The operations that keep a stride do to a run's start what they do to each lane.
Progression UnitValues::compute_progression(const Instruction& operation) {
  const auto operands = llvm::map_to_vector(operation.operands, [&](ValueId value) { return progression_of(value); });
  Progression computed{{}, *described(operation.results.front()).stride, unit_.getTrue()};
  for (const Progression& operand : operands) {
    computed.holds = unit_.CreateAnd(operand.holds, computed.holds);
  }
  for (std::size_t run = 0; run < operands.front().starts.size(); ++run) {
    computed.starts.push_back(
        apply(operation, llvm::map_to_vector(operands, [&](const Progression& each) { return each.starts[run]; })));
  }
  if (operation.width == Width::narrow &&
      (operation.is(Operation::sign_extend) || operation.is(Operation::zero_extend))) {
    computed.holds =
        unit_.CreateAnd(computed.holds, can_extend(operands.front(), operation.is(Operation::sign_extend)));
  }
  return computed;
}

llvm::Value* UnitValues::can_extend(const Progression& progression, bool is_signed) {
  const std::int64_t rise =
      progression.stride * static_cast<std::int64_t>(unit_.lanes() / progression.starts.size() - 1);
  const std::int64_t edge = rise > 0 ? (is_signed ? INT32_MAX : std::int64_t{UINT32_MAX}) : (is_signed ? INT32_MIN : 0);
  const auto order = rise > 0 ? (is_signed ? llvm::CmpInst::ICMP_SLE : llvm::CmpInst::ICMP_ULE)
                              : (is_signed ? llvm::CmpInst::ICMP_SGE : llvm::CmpInst::ICMP_UGE);
  llvm::Value* fits = unit_.getTrue();
  for (llvm::Value* start : progression.starts) {
    fits =
        unit_.CreateAnd(unit_.CreateICmp(order, start, unit_.getInt32(static_cast<std::uint32_t>(edge - rise))), fits);
  }
  return fits;
}

}  // namespace clmimic::sim
