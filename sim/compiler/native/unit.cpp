#include "sim/compiler/native/unit.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

namespace clmimic::sim {

Variable::Variable(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Type*> types) {
  llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->front();
  llvm::IRBuilder<> at_start(&entry, entry.begin());
  for (llvm::Type* type : types) {
    places_.push_back(at_start.CreateAlloca(type));
  }
}

Parts Variable::get(llvm::IRBuilderBase& builder) const {
  Parts parts;
  for (llvm::AllocaInst* place : places_) {
    parts.push_back(builder.CreateLoad(place->getAllocatedType(), place));
  }
  return parts;
}

void Variable::set(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> parts) const {
  for (const auto& [part, place] : llvm::zip_equal(parts, places_)) {
    builder.CreateStore(part, place);
  }
}

void Variable::forget(llvm::IRBuilderBase& builder) const {
  for (llvm::AllocaInst* place : places_) {
    builder.CreateStore(llvm::UndefValue::get(place->getAllocatedType()), place);
  }
}

Unit::Unit(llvm::Function& function, const RegionSet& request, std::uint32_t chunk_count)
    : IRBuilder(llvm::BasicBlock::Create(function.getContext(), "", &function)),
      chunks(chunk_count),
      run_lanes(std::min(request.layout.run_lanes, lanes())),
      layout(request.layout),
      has_avx512(request.instructions == InstructionSet::avx512),
      call(function.getArg(0)) {}

llvm::BasicBlock* Unit::new_block() { return llvm::BasicBlock::Create(Context, "", GetInsertBlock()->getParent()); }

void Unit::require(llvm::Value* condition, llvm::BasicBlock* otherwise) {
  llvm::BasicBlock* next = new_block();
  CreateCondBr(condition, next, otherwise, llvm::MDBuilder(Context).createLikelyBranchWeights());
  SetInsertPoint(next);
}

llvm::Value* Unit::load_fixed(llvm::Type* type, llvm::Value* pointer) {
  llvm::LoadInst* load = CreateAlignedLoad(type, pointer, llvm::Align(sizeof(std::uint32_t)));
  load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(Context, {}));
  return load;
}

llvm::Value* Unit::call_member(llvm::Type* type, std::size_t offset) {
  llvm::Value*& member = members_[offset];
  if (member == nullptr) {
    member = before_units([&] { return load_fixed(type, at(call, static_cast<std::int64_t>(offset))); });
  }
  return member;
}

llvm::Value* Unit::staged(std::size_t place) {
  return at(call, static_cast<std::int64_t>(offsetof(RegionCall, staged) + place * sizeof(RegionCall::Staged)));
}

llvm::Value* Unit::frame_of(std::uint32_t chunk) {
  llvm::Value* bytes = call_member(getInt64Ty(), offsetof(RegionCall, chunk_bytes));
  llvm::Value* first =
      CreatePtrAdd(call_member(getPtrTy(), offsetof(RegionCall, frame)), CreateMul(first_chunk, bytes));
  return chunk == 0 ? first : CreatePtrAdd(first, CreateMul(bytes, getInt64(chunk)));
}

llvm::Value* Unit::joined(llvm::ArrayRef<llvm::Value*> vectors) {
  return vectors.size() == 1 ? vectors.front() : llvm::concatenateVectors(*this, vectors);
}

llvm::Value* Unit::part_of(llvm::Value* vector, std::uint32_t first, std::uint32_t count) {
  const bool is_whole = llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements() == count;
  return is_whole ? vector : CreateShuffleVector(vector, llvm::createSequentialMask(first, count, 0));
}

llvm::Constant* Unit::ramp(llvm::Type* element, std::int64_t step, std::uint32_t period) {
  llvm::SmallVector<llvm::Constant*, chunk_lanes> values;
  for (std::uint32_t lane = 0; lane < chunk_lanes; ++lane) {
    values.push_back(llvm::ConstantInt::getSigned(element, step * (lane % period)));
  }
  return llvm::ConstantVector::get(values);
}

LaneMask Unit::mask_of_bits(llvm::Value* bits) {
  LaneMask mask{{}, bits};
  for (std::uint32_t chunk = 0; chunk < chunks; ++chunk) {
    mask.chunks.push_back(CreateBitCast(bits_of_run(mask, chunk, chunk_lanes), chunk_of(getInt1Ty())));
  }
  return mask;
}

LaneMask Unit::mask_of_chunks(Parts vectors) {
  llvm::Value* bits = CreateBitCast(joined(vectors), getIntNTy(lanes()));
  return {std::move(vectors), bits};
}

llvm::Value* Unit::bits_of_run(const LaneMask& mask, std::uint32_t run, std::uint32_t run_length) {
  return CreateTrunc(run == 0 ? mask.bits : CreateLShr(mask.bits, std::uint64_t{run} * run_length),
                     getIntNTy(run_length));
}

llvm::Value* Unit::is_none_of(const LaneMask& mask, llvm::ArrayRef<llvm::Value*> flags) {
  Parts active;
  for (const auto& [lanes, flag] : llvm::zip_equal(mask.chunks, flags)) {
    active.push_back(CreateAnd(lanes, flag));
  }
  return CreateIsNull(CreateBitCast(CreateOr(active), getIntNTy(chunk_lanes)));
}

Progression Unit::test_progression(llvm::ArrayRef<llvm::Value*> vectors, const LaneMask& mask, std::int64_t stride,
                                   std::uint32_t run_length) {
  llvm::Type* element = vectors.front()->getType()->getScalarType();
  llvm::Value* all = joined(vectors);
  Progression found{.starts = {}, .stride = stride};
  Parts expected;
  for (std::uint32_t run = 0; run < lanes() / run_length; ++run) {
    llvm::Value* bits = CreateOr(bits_of_run(mask, run, run_length), std::uint64_t{1} << (run_length - 1));
    llvm::Value* leader = CreateZExtOrTrunc(CreateBinaryIntrinsic(llvm::Intrinsic::cttz, bits, getTrue()), element);
    llvm::Value* value = CreateExtractElement(part_of(all, run * run_length, run_length), leader);
    llvm::Value* start = CreateSub(value, CreateMul(leader, llvm::ConstantInt::getSigned(element, stride)));
    // An idle run may hold anything, and zero is likelier to lead to an address that is allowed.
    llvm::Value* is_idle = run_length == lanes() ? getFalse() : CreateIsNull(bits_of_run(mask, run, run_length));
    found.starts.push_back(CreateSelect(is_idle, llvm::Constant::getNullValue(element), start));
    expected.push_back(CreateVectorSplat(run_length, found.starts.back()));
  }
  llvm::Value* starts = joined(expected);
  Parts differences;
  for (std::uint32_t chunk = 0; chunk < chunks; ++chunk) {
    const std::uint32_t first = chunk * chunk_lanes;
    llvm::Value* rise = CreateAdd(ramp(element, stride, run_length),
                                  llvm::ConstantInt::getSigned(chunk_of(element), stride * (first % run_length)));
    differences.push_back(CreateICmpNE(vectors[chunk], CreateAdd(part_of(starts, first, chunk_lanes), rise)));
  }
  found.holds = is_none_of(mask, differences);
  return found;
}

}  // namespace clmimic::sim
