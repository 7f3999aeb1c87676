#include "sim/compiler/native/accesses.hpp"

namespace clmimic::sim {

AccessWriter::AccessWriter(const AccessSite& site)
    : AccessSite(site),
      count(writes() ? instruction.operands.size() - access.offset.operand_count() : instruction.results.size()),
      bytes(static_cast<std::uint32_t>(count * instruction.element_bytes)),
      element_type(unit.getIntNTy(8 * instruction.element_bytes)),
      lane_type(unit.getIntNTy(std::max(32, 8 * instruction.element_bytes))),
      done_(unit.new_block()),
      is_level_(unit, {unit.getInt1Ty()}) {
  start = object_member(offsetof(RegionObject, start));
  size = object_member(offsetof(RegionObject, sizes) + sizeof(std::uint64_t) * static_cast<std::size_t>(access.kind));
  base = unit.CreateSub(unit.getInt64(access.offset.displacement), object_member(offsetof(RegionObject, first)));
  for (std::size_t term = 0; term < access.offset.uniform_count; ++term) {
    base = unit.CreateAdd(base, scaled(values.get(instruction.operands[1 + term]).scalar, access.offset.uniform[term]));
  }
  // Here they dominate every way, and what comes after.
  for (const ValueId operand : instruction.operands) {
    values.get(operand);
  }
  for (const ValueId result : instruction.results) {
    const bool varies = values.described(result).varies();
    llvm::Type* type = varies ? static_cast<llvm::Type*>(unit.chunk_of(lane_type)) : lane_type;
    results_.emplace_back(unit, llvm::SmallVector<llvm::Type*>(varies ? unit.chunks : 1, type));
  }
}

llvm::Value* AccessWriter::object_member(std::size_t offset) {
  const ValueId allocation = instruction.operands.front();
  const auto read = [&] {
    llvm::Value* number = values.get(allocation).scalar;
    llvm::Value* place = unit.CreateZExt(
        unit.CreateIntrinsic(unit.getInt32Ty(), llvm::Intrinsic::fshl, {number, number, unit.getInt32(1)}),
        unit.getInt64Ty());
    llvm::Value* is_listed =
        unit.CreateICmpULT(place, unit.call_member(unit.getInt64Ty(), offsetof(RegionCall, object_count)));
    llvm::Value* object = unit.CreateGEP(llvm::ArrayType::get(unit.getInt8Ty(), sizeof(RegionObject)),
                                         unit.call_member(unit.getPtrTy(), offsetof(RegionCall, objects)),
                                         unit.CreateSelect(is_listed, place, unit.getInt64(0)));
    return unit.load_fixed(unit.getInt64Ty(), unit.at(object, static_cast<std::int64_t>(offset)));
  };
  return values.described(allocation).source != RegionValue::Source::region ? unit.before_units(read) : read();
}

llvm::Value* AccessWriter::scaled(llvm::Value* value, const Term& term) {
  llvm::Type* wide = value->getType()->getWithNewBitWidth(64);
  return unit.CreateMul(unit.CreateIntCast(value, wide, term.kind == Term::Kind::signed_narrow),
                        llvm::ConstantInt::get(wide, term.scale));
}

std::optional<std::int64_t> AccessWriter::expected_stride() const {
  if (!has_index()) {
    return 0;
  }
  const std::optional<std::int64_t> stride = values.described(index()).stride;
  return stride ? std::optional(*stride * static_cast<std::int64_t>(access.offset.index->scale)) : std::nullopt;
}

Progression AccessWriter::offsets_in_runs(std::int64_t stride) {
  if (!has_index()) {
    return {Parts(unit.run_lanes != 0 ? unit.lanes() / unit.run_lanes : unit.chunks, base), 0, unit.getTrue()};
  }
  const Term& term = *access.offset.index;
  Progression found = expected_stride()
                          ? values.progression_of(index())
                          : unit.test_progression(values.chunks_of(index()), mask,
                                                  stride / static_cast<std::int64_t>(term.scale), chunk_lanes);
  if (term.kind != Term::Kind::wide) {
    found.holds = unit.CreateAnd(found.holds, values.can_extend(found, term.kind == Term::Kind::signed_narrow));
  }
  for (llvm::Value*& each : found.starts) {
    each = unit.CreateAdd(scaled(each, term), base);
  }
  found.stride = stride;
  return found;
}

llvm::Value* AccessWriter::is_aligned(llvm::Value* offset) {
  if (access.alignment == 1) {
    return llvm::ConstantInt::getTrue(offset->getType()->getWithNewBitWidth(1));
  }
  llvm::Value* address = object_member(offsetof(RegionObject, address));
  address = offset->getType()->isVectorTy() ? unit.splat(address) : address;
  return unit.CreateIsNull(unit.CreateAnd(unit.CreateAdd(offset, address), access.alignment - 1));
}

llvm::Value* AccessWriter::allows(llvm::Value* offset, std::uint64_t length) {
  llvm::Value* starts = unit.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, size, unit.getInt64(length - 1));
  starts = offset->getType()->isVectorTy() ? unit.splat(starts) : starts;
  return unit.CreateAnd(unit.CreateICmpULT(offset, starts), is_aligned(offset));
}

Parts AccessWriter::checked_offsets(std::uint32_t alignment, llvm::BasicBlock* otherwise) {
  Parts offsets(unit.chunks, unit.splat(base));
  Parts are_wrong;
  for (std::uint32_t chunk = 0; chunk < unit.chunks; ++chunk) {
    llvm::Value*& offset = offsets[chunk];
    if (has_index()) {
      offset = unit.CreateAdd(scaled(values.chunks_of(index())[chunk], *access.offset.index), offset);
    }
    are_wrong.push_back(unit.CreateOr(unit.CreateNot(allows(offset, bytes)),
                                      unit.CreateIsNotNull(unit.CreateAnd(offset, alignment - 1))));
  }
  unit.require(unit.is_none_of(mask, are_wrong), otherwise);
  for (const auto& [offset, lanes] : llvm::zip_equal(offsets, mask.chunks)) {
    offset = unit.CreateSelect(lanes, offset, llvm::Constant::getNullValue(offset->getType()));
  }
  return offsets;
}

AccessWriter::Elements AccessWriter::stored_elements() {
  Elements elements;
  for (const ValueId value : llvm::ArrayRef(instruction.operands).take_back(count)) {
    elements.push_back(values.chunks_of(value));
  }
  return elements;
}

void AccessWriter::succeed(const Elements& loaded, bool is_level) {
  for (const auto& [result, parts] : llvm::zip_equal(results_, loaded)) {
    result.set(unit, parts);
  }
  is_level_.set(unit, {unit.getInt1(is_level)});
  unit.CreateBr(done_);
}

void AccessWriter::stage(std::size_t place, ValueId value) {
  if (values.described(value).source != RegionValue::Source::kernel_input) {
    const UnitValue staged = values.get(value);
    stage_vectors(unit, place, staged.scalar != nullptr ? Parts{staged.scalar} : staged.chunks);
  }
}

void AccessWriter::finish() {
  std::size_t place = 0;
  for (const ValueId operand : instruction.operands) {
    stage(place++, operand);
  }
  llvm::Type* word = unit.getInt32Ty();
  llvm::CallInst* call = unit.CreateCall(
      llvm::FunctionType::get(unit.getVoidTy(), {unit.getPtrTy(), word, word, unit.getInt64Ty()}, false),
      unit.CreateLoad(unit.getPtrTy(), unit.at(unit.call, offsetof(RegionCall, interpret))),
      {unit.call, unit.getInt32(access.number), unit.CreateTrunc(unit.first_chunk, word),
       unit.CreateZExt(mask.bits, unit.getInt64Ty())});
  call->setDoesNotThrow();
  Elements loaded;
  for (const ValueId result : instruction.results) {
    const bool varies = values.described(result).varies();
    llvm::Type* type = varies ? static_cast<llvm::Type*>(unit.chunk_of(lane_type)) : lane_type;
    llvm::Value* staged = unit.staged(place++);
    Parts& parts = loaded.emplace_back();
    for (std::uint32_t chunk = 0; chunk < (varies ? unit.chunks : 1); ++chunk) {
      parts.push_back(unit.CreateAlignedLoad(type, unit.CreateConstGEP1_32(type, staged, chunk),
                                             llvm::Align(alignof(RegionCall::Staged))));
    }
  }
  succeed(loaded);

  unit.SetInsertPoint(done_);
  for (const auto& [result, variable] : llvm::zip_equal(instruction.results, results_)) {
    const Parts parts = variable.get(unit);
    const RegionValue& facts = values.described(result);
    UnitValue value = facts.varies() ? UnitValue{.chunks = parts} : UnitValue{.scalar = parts.front()};
    if (facts.varies() && facts.stride) {
      value.progression = {{}, 0, is_level_.get(unit).front()};
      for (std::uint32_t lane = 0; lane < unit.lanes(); lane += unit.run_lanes) {
        value.progression->starts.push_back(unit.CreateExtractElement(parts[lane / chunk_lanes], lane % chunk_lanes));
      }
    }
    values.define(result, std::move(value));
  }
}

void write_access(const AccessSite& site) {
  AccessWriter writer(site);
  site.access.kind == MemoryKind::interleaved ? try_interleaved_access(writer) : try_shared_access(writer);
  writer.finish();
}

void for_each_active_lane(Unit& unit, const LaneMask& mask, llvm::function_ref<void(llvm::Value*)> visit) {
  llvm::Value* all = unit.CreateZExt(mask.bits, unit.getInt64Ty());
  llvm::BasicBlock* before = unit.GetInsertBlock();
  llvm::BasicBlock* loop = unit.new_block();
  llvm::BasicBlock* after = unit.new_block();
  unit.CreateBr(loop);
  unit.SetInsertPoint(loop);
  llvm::PHINode* left = unit.CreatePHI(all->getType(), 2);
  visit(unit.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, left, unit.getTrue()));
  llvm::Value* rest = unit.CreateAnd(left, unit.CreateSub(left, unit.getInt64(1)));
  left->addIncoming(all, before);
  left->addIncoming(rest, loop);
  unit.CreateCondBr(unit.CreateIsNotNull(rest), loop, after);
  unit.SetInsertPoint(after);
}

llvm::Value* stage_vectors(Unit& unit, std::size_t place, llvm::ArrayRef<llvm::Value*> vectors) {
  llvm::Value* staged = unit.staged(place);
  std::int64_t offset = 0;
  for (llvm::Value* vector : vectors) {
    unit.CreateAlignedStore(vector, unit.at(staged, offset), llvm::Align(1));
    offset += static_cast<std::int64_t>(vector->getType()->getPrimitiveSizeInBits() / 8);
  }
  return staged;
}

}  // namespace clmimic::sim
