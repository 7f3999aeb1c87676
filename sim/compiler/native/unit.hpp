// Builds the IR for one unit of lanes. Each chunk has vectors of its own.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "sim/program/region_call.hpp"

namespace clmimic::sim {

using Parts = llvm::SmallVector<llvm::Value*, max_unit_chunks>;

// Some of the unit's lanes.
struct LaneMask {
  Parts chunks;
  // The same as one integer.
  llvm::Value* bits = nullptr;
};

// A claim that in each run the active lanes go up by `stride` from the run's start. It lets an address be worked out
// and checked as a scalar.
struct Progression {
  Parts starts;
  std::int64_t stride = 0;
  llvm::Value* holds = nullptr;
};

// Values that are set in one place and read in another. LLVM then makes phis of them.
class Variable {
 public:
  Variable() = default;
  Variable(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Type*> types);

  [[nodiscard]] bool exists() const { return !places_.empty(); }
  [[nodiscard]] Parts get(llvm::IRBuilderBase& builder) const;
  void set(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> parts) const;
  // So that what it held in an earlier round of a loop takes no register.
  void forget(llvm::IRBuilderBase& builder) const;

 private:
  llvm::SmallVector<llvm::AllocaInst*, 2> places_;
};

class Unit : public llvm::IRBuilder<> {
 public:
  Unit(llvm::Function& function, const RegionSet& request, std::uint32_t chunk_count);

  [[nodiscard]] std::uint32_t lanes() const { return chunks * chunk_lanes; }
  llvm::BasicBlock* new_block();
  // Goes on in a new block if the condition holds, as it is expected to.
  void require(llvm::Value* condition, llvm::BasicBlock* otherwise);

  // For what is the same for every unit. It is built before the first, whose code can use it anywhere.
  template <typename Build>
  auto before_units(Build build) {
    const InsertPointGuard guard(*this);
    SetInsertPoint(GetInsertBlock()->getParent()->front().getTerminator());
    return build();
  }

  // For what is the same throughout a unit.
  template <typename Build>
  auto at_start_of_unit(Build build) {
    const InsertPointGuard guard(*this);
    SetInsertPoint(first_chunk->getParent(), first_chunk->getParent()->getFirstInsertionPt());
    return build();
  }

  llvm::Value* at(llvm::Value* pointer, std::int64_t offset) { return CreatePtrAdd(pointer, getInt64(offset)); }
  // Of memory that does not change during the call.
  llvm::Value* load_fixed(llvm::Type* type, llvm::Value* pointer);
  // A member of the RegionCall.
  llvm::Value* call_member(llvm::Type* type, std::size_t offset);
  llvm::Value* staged(std::size_t place);
  llvm::Value* frame_of(std::uint32_t chunk);

  llvm::FixedVectorType* chunk_of(llvm::Type* element) { return llvm::FixedVectorType::get(element, chunk_lanes); }
  llvm::Value* splat(llvm::Value* scalar) { return CreateVectorSplat(chunk_lanes, scalar); }
  llvm::Value* joined(llvm::ArrayRef<llvm::Value*> vectors);
  llvm::Value* part_of(llvm::Value* vector, std::uint32_t first, std::uint32_t count);
  // Each lane's number times the step.
  llvm::Constant* ramp(llvm::Type* element, std::int64_t step, std::uint32_t period = chunk_lanes);

  LaneMask mask_of_bits(llvm::Value* bits);
  LaneMask mask_of_chunks(Parts vectors);
  llvm::Value* bits_of_run(const LaneMask& mask, std::uint32_t run, std::uint32_t run_length);
  // Whether no lane of the mask is set in these.
  llvm::Value* is_none_of(const LaneMask& mask, llvm::ArrayRef<llvm::Value*> flags);

  // Each run's first active lane says where it starts.
  Progression test_progression(llvm::ArrayRef<llvm::Value*> vectors, const LaneMask& mask, std::int64_t stride,
                               std::uint32_t run_length);

  const std::uint32_t chunks;
  // Zero if strides say nothing.
  const std::uint32_t run_lanes;
  const LaneLayout& layout;
  const bool has_avx512;
  llvm::Value* const call;
  // Which of the fragment's chunks the unit starts at.
  llvm::PHINode* first_chunk = nullptr;

 private:
  llvm::DenseMap<std::size_t, llvm::Value*> members_;
};

}  // namespace clmimic::sim
