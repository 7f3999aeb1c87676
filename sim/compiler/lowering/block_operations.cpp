#include "sim/compiler/lowering/block_operations.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

#include "sim/compiler/lowering/copied_members.hpp"
#include "sim/compiler/lowering/guards.hpp"
#include "sim/program/kernel_code.hpp"

namespace clmimic::sim {
namespace {

// One of constant length. Its elements are moved singly on the side that is a private variable, so that it can be
// split.
class BlockOperation {
 public:
  explicit BlockOperation(llvm::MemIntrinsic& operation)
      : operation_(operation), copy_(llvm::dyn_cast<llvm::MemTransferInst>(&operation)) {
    llvm::Align alignment = operation.getDestAlign().valueOrOne();
    if (copy_ != nullptr) {
      alignment = std::min(alignment, copy_->getSourceAlign().valueOrOne());
    }
    size_ = llvm::cast<llvm::ConstantInt>(operation.getLength())->getZExtValue();
    unit_ = std::min(llvm::commonAlignment(alignment, size_).value(), std::uint64_t{sizeof(std::uint32_t)});
  }

  [[nodiscard]] bool is_short() const { return size_ <= 64 * unit_; }

  void expand() {
    const std::uint64_t stride = max_access_elements * unit_;
    const std::uint64_t looped = is_short() ? 0 : size_ / stride;
    if (looped != 0) {
      const auto [body, counter] =
          llvm::SplitBlockAndInsertSimpleForLoop(llvm::IRBuilder<>(&operation_).getInt32(looped), &operation_);
      llvm::IRBuilder<> builder(body);
      move(builder, builder.CreateMul(counter, builder.getInt32(stride)), max_access_elements, 0, looped * stride);
    }
    llvm::IRBuilder<> builder(&operation_);
    for (std::uint64_t offset = looped * stride; offset < size_; offset += stride) {
      const std::uint64_t end = std::min(offset + stride, size_);
      move(builder, builder.getInt32(offset), (end - offset) / unit_, offset, end);
    }
    operation_.eraseFromParent();
  }

 private:
  // Over all its rounds, it moves the bytes from `first` to `end`.
  void move(llvm::IRBuilder<>& builder, llvm::Value* offset, unsigned count, std::uint64_t first, std::uint64_t end) {
    builder.SetCurrentDebugLocation(operation_.getDebugLoc());
    llvm::Type* element = builder.getIntNTy(8 * unit_);
    llvm::Type* vector = llvm::FixedVectorType::get(element, count);
    const auto pointer = [&](llvm::Value* base, unsigned index) {
      return builder.CreatePtrAdd(&unguarded(*base), builder.CreateAdd(offset, builder.getInt32(index * unit_)));
    };
    const auto is_variable = [](llvm::Value* base) {
      return llvm::isa<llvm::AllocaInst>(unguarded(*base).stripInBoundsOffsets());
    };
    const llvm::Align alignment(unit_);

    llvm::Value* value = llvm::Constant::getNullValue(vector);
    if (copy_ == nullptr) {
      llvm::Value* byte = llvm::cast<llvm::MemSetInst>(operation_).getValue();
      value = builder.CreateBitCast(builder.CreateVectorSplat(count * unit_, byte), vector);
    } else if (is_variable(copy_->getRawSource())) {
      for (unsigned index = 0; index < count; ++index) {
        llvm::LoadInst* load = builder.CreateAlignedLoad(element, pointer(copy_->getRawSource(), index), alignment);
        guard_access(*load);
        value = builder.CreateInsertElement(value, load, index);
      }
    } else {
      value = builder.CreateAlignedLoad(vector, pointer(copy_->getRawSource(), 0), alignment);
      guard_access(*llvm::cast<llvm::Instruction>(value));
    }

    if (!is_variable(operation_.getRawDest())) {
      llvm::StoreInst* store = builder.CreateAlignedStore(value, pointer(operation_.getRawDest(), 0), alignment);
      guard_access(*store);
      pass_on_members(operation_, *store, first, count * unit_, end);
      return;
    }
    for (unsigned index = 0; index < count; ++index) {
      llvm::Value* part = builder.CreateExtractElement(value, index);
      guard_access(*builder.CreateAlignedStore(part, pointer(operation_.getRawDest(), index), alignment));
    }
  }

  llvm::MemIntrinsic& operation_;
  llvm::MemTransferInst* copy_;
  std::uint64_t size_;
  std::uint64_t unit_;
};

void expand_bytewise(llvm::MemIntrinsic& operation) {
  const llvm::TargetTransformInfo target(operation.getDataLayout());
  if (auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&operation)) {
    llvm::expandMemSetAsLoop(fill);
  } else if (auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&operation)) {
    llvm::expandMemCpyAsLoop(copy, target);
  } else if (!llvm::expandMemMoveAsLoop(llvm::cast<llvm::MemMoveInst>(&operation), target)) {
    return;
  }
  operation.eraseFromParent();
}

// The load of the vector that a store puts back changed, if nothing can have written to it between them.
llvm::LoadInst* original_of(llvm::StoreInst& store) {
  constexpr int furthest = 4;
  auto* change = llvm::dyn_cast<llvm::Instruction>(store.getValueOperand());
  if (!llvm::isa_and_nonnull<llvm::InsertElementInst, llvm::ShuffleVectorInst>(change) || !change->hasOneUse() ||
      store.getPointerAddressSpace() == static_cast<unsigned>(AddressSpace::private_memory)) {
    return nullptr;
  }
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(change)) {
    for (const auto [index, source] : llvm::enumerate(shuffle->getShuffleMask())) {
      if (source >= 0 && source != static_cast<int>(index) &&
          source < static_cast<int>(shuffle->getShuffleMask().size())) {
        return nullptr;
      }
    }
  }
  auto* load = llvm::dyn_cast<llvm::LoadInst>(change->getOperand(0));
  const llvm::Instruction* before = store.getPrevNode();
  for (int distance = 0; distance < furthest && before != nullptr && before != load && !before->mayWriteToMemory();
       ++distance) {
    before = before->getPrevNode();
  }
  const bool is_same = load != nullptr && before == load && load->hasOneUse() && load->getType() == change->getType() &&
                       load->getPointerOperand() == store.getPointerOperand();
  return is_same ? load : nullptr;
}

void narrow(llvm::StoreInst& store, llvm::LoadInst& load) {
  llvm::IRBuilder<> builder(&store);
  const auto store_element = [&](llvm::Value* index, llvm::Value* value) {
    llvm::Value* pointer = builder.CreateGEP(value->getType(), store.getPointerOperand(), index);
    builder.CreateAlignedStore(value, pointer, llvm::Align(1), store.isVolatile());
  };
  auto& change = llvm::cast<llvm::Instruction>(*store.getValueOperand());
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&change)) {
    const auto count = static_cast<int>(shuffle->getShuffleMask().size());
    for (int index = 0; index < count; ++index) {
      if (const int source = shuffle->getMaskValue(index); source >= count) {
        store_element(builder.getInt32(index), builder.CreateExtractElement(change.getOperand(1), source - count));
      }
    }
  } else {
    store_element(change.getOperand(2), change.getOperand(1));
  }
  store.eraseFromParent();
  change.eraseFromParent();
  load.eraseFromParent();
}

}  // namespace

void narrow_vector_stores(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    if (llvm::LoadInst* load = store != nullptr ? original_of(*store) : nullptr) {
      narrow(*store, *load);
    }
  }
}

bool is_short_operation(llvm::MemIntrinsic& operation) { return BlockOperation(operation).is_short(); }

bool expand_block_operations(llvm::Function& function, Expansion which) {
  std::vector<llvm::MemIntrinsic*> operations;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* operation = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      operations.push_back(operation);
    }
  }
  bool has_expanded = false;
  for (llvm::MemIntrinsic* operation : operations) {
    if (llvm::isa<llvm::MemMoveInst>(operation) || !llvm::isa<llvm::ConstantInt>(operation->getLength())) {
      if (which == Expansion::all) {
        expand_bytewise(*operation);
      }
    } else if (BlockOperation block(*operation);
               which == Expansion::all || (block.is_short() && operation->isVolatile())) {
      block.expand();
      has_expanded = true;
    }
  }
  return has_expanded;
}

}  // namespace clmimic::sim
