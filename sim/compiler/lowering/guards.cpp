#include "sim/compiler/lowering/guards.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

#include "sim/compiler/primitives.hpp"
#include "sim/program/kernel_code.hpp"

namespace clmimic::sim {
namespace {

constexpr llvm::StringRef guard_prefix = "clmimic.guard.";
constexpr llvm::StringRef volatile_metadata = "clmimic.volatile";

void guard(llvm::Use& use) {
  auto* user = llvm::cast<llvm::Instruction>(use.getUser());
  llvm::Type* type = use->getType();
  std::string name = guard_prefix.str();
  llvm::raw_string_ostream(name) << *type;
  llvm::FunctionCallee callee = user->getModule()->getOrInsertFunction(name, type, type);
  if (auto* function = llvm::cast<llvm::Function>(callee.getCallee()); function->use_empty()) {
    function->setDoesNotAccessMemory();
    function->setDoesNotThrow();
    function->setWillReturn();
  }
  use.set(llvm::IRBuilder<>(user).CreateCall(callee, {use.get()}));
}

void unguard(llvm::Use& use) {
  if (llvm::Value* value = guarded_value(*use.get())) {
    auto* call = llvm::cast<llvm::Instruction>(use.get());
    use.set(value);
    if (call->use_empty()) {
      call->eraseFromParent();
    }
  }
}

const llvm::Value& unguarded(const llvm::Value& value) {
  const llvm::Value* inner = guarded_value(value);
  return inner != nullptr ? *inner : value;
}

// A pointer that an instruction reads or writes through. No size means one that is not a constant.
struct Touch {
  llvm::Use* pointer;
  std::optional<std::uint64_t> size;
  bool writes;
};

llvm::SmallVector<Touch, 2> touches_of(llvm::Instruction& instruction) {
  const auto size_of = [&](llvm::Type* type) {
    return instruction.getDataLayout().getTypeStoreSize(type).getFixedValue();
  };
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    return {{&load->getOperandUse(0), size_of(load->getType()), false}};
  }
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    return {{&store->getOperandUse(1), size_of(store->getValueOperand()->getType()), true}};
  }
  if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(block->getLength());
    const auto size = length != nullptr ? std::optional(length->getZExtValue()) : std::nullopt;
    llvm::SmallVector<Touch, 2> touches{{&block->getRawDestUse(), size, true}};
    if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(block)) {
      touches.push_back({&copy->getRawSourceUse(), size, false});
    }
    return touches;
  }
  return {};
}

bool is_harmless(const Touch& touch, const llvm::DataLayout& layout) {
  const llvm::Value& pointer = unguarded(*touch.pointer->get());
  llvm::APInt offset(layout.getIndexTypeSizeInBits(pointer.getType()), 0);
  const llvm::Value* object = pointer.stripAndAccumulateConstantOffsets(layout, offset, true);
  std::uint64_t object_size = 0;
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(object)) {
    object_size = variable->getAllocationSize(layout).value_or(llvm::TypeSize::getZero());
  } else if (const auto* table = llvm::dyn_cast<llvm::GlobalVariable>(object);
             table != nullptr && table->isConstant() && !touch.writes) {
    object_size = layout.getTypeAllocSize(table->getValueType());
  }
  return touch.size && *touch.size <= object_size && offset.ule(object_size - *touch.size);
}

void set_volatile(llvm::Instruction& access, bool is_volatile) {
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&access)) {
    load->setVolatile(is_volatile);
  } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) {
    store->setVolatile(is_volatile);
  } else if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&access)) {
    block->setVolatile(llvm::ConstantInt::getBool(access.getContext(), is_volatile));
  }
}

void guard_access(llvm::Instruction& access) {
  bool needs_keeping = false;
  for (const Touch& touch : touches_of(access)) {
    if (is_harmless(touch, access.getDataLayout())) {
      continue;
    }
    needs_keeping = true;
    const auto space = static_cast<AddressSpace>(touch.pointer->get()->getType()->getPointerAddressSpace());
    if (space == AddressSpace::private_memory || space == AddressSpace::generic) {
      guard(*touch.pointer);
    }
  }
  set_volatile(access, needs_keeping);
}

bool release_access(llvm::Instruction& access) {
  bool has_released = false;
  bool needs_keeping = false;
  for (const Touch& touch : touches_of(access)) {
    if (!is_harmless(touch, access.getDataLayout())) {
      needs_keeping = true;
    } else if (guarded_value(*touch.pointer->get()) != nullptr) {
      unguard(*touch.pointer);
      has_released = true;
    }
  }
  set_volatile(access, needs_keeping);
  return has_released || !access.isVolatile();
}

bool is_harmless_divisor(const llvm::Value& divisor) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(&divisor);
  if (constant != nullptr && constant->getType()->isVectorTy()) {
    const unsigned count = llvm::cast<llvm::FixedVectorType>(constant->getType())->getNumElements();
    return llvm::all_of(llvm::seq(count), [&](unsigned index) {
      const llvm::Constant* element = constant->getAggregateElement(index);
      return element != nullptr && is_harmless_divisor(*element);
    });
  }
  const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&divisor);
  return integer != nullptr && !integer->isZero() && !integer->isMinusOne();
}

// The same result wherever it is defined, and the device's where it is not.
llvm::Value* defined_equivalent(llvm::Instruction& instruction, const LoweringOptions& options) {
  llvm::IRBuilder<> builder(&instruction);
  llvm::Type* type = instruction.getType();
  if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) {
    const bool is_short = type->getScalarSizeInBits() < 32;
    const bool is_signed = is_short || llvm::isa<llvm::FPToSIInst>(instruction);
    llvm::Value* whole = builder.CreateIntrinsic(is_short ? type->getWithNewBitWidth(32) : type,
                                                 is_signed ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat,
                                                 {instruction.getOperand(0)});
    return builder.CreateTrunc(whole, type);
  }
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee != nullptr && callee->getName().starts_with(primitives::wave_width)) {
    return builder.getInt32(options.wave_width);
  }
  if (callee != nullptr && callee->getIntrinsicID() == llvm::Intrinsic::fmuladd && !options.fuses_multiply_add) {
    return builder.CreateFAdd(builder.CreateFMul(call->getOperand(0), call->getOperand(1)), call->getOperand(2));
  }
  return nullptr;
}

llvm::Constant* junk_of(llvm::Type& type) {
  const unsigned bits = type.getScalarSizeInBits();
  const llvm::APInt junk = llvm::APInt::getSplat(std::max(bits, 8U), llvm::APInt(8, junk_byte)).trunc(bits);
  return type.isIntOrIntVectorTy()
             ? llvm::ConstantInt::get(&type, junk)
             : llvm::ConstantFP::get(&type, llvm::APFloat(type.getScalarType()->getFltSemantics(), junk));
}

// Moves or fills one piece. Its elements are separate on the side that is a private variable, so that it can be split.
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
      move(builder, builder.CreateMul(counter, builder.getInt32(stride)), max_access_elements);
    }
    llvm::IRBuilder<> builder(&operation_);
    for (std::uint64_t offset = looped * stride; offset < size_; offset += stride) {
      move(builder, builder.getInt32(offset), std::min(stride, size_ - offset) / unit_);
    }
    operation_.eraseFromParent();
  }

 private:
  void move(llvm::IRBuilder<>& builder, llvm::Value* offset, unsigned count) {
    builder.SetCurrentDebugLocation(operation_.getDebugLoc());
    llvm::Type* element = builder.getIntNTy(8 * unit_);
    llvm::Type* vector = llvm::FixedVectorType::get(element, count);
    const auto pointer = [&](llvm::Value* base, unsigned index) {
      llvm::Value* inner = guarded_value(*base);
      return builder.CreatePtrAdd(inner != nullptr ? inner : base,
                                  builder.CreateAdd(offset, builder.getInt32(index * unit_)));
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
      guard_access(*builder.CreateAlignedStore(value, pointer(operation_.getRawDest(), 0), alignment));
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

}  // namespace

llvm::Value* guarded_value(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && callee->getName().starts_with(guard_prefix) ? call->getArgOperand(0) : nullptr;
}

bool is_volatile_in_source(const llvm::Instruction& access) { return access.hasMetadata(volatile_metadata); }

void guard_function(llvm::Function& function, const LoweringOptions& options) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    instruction.dropPoisonGeneratingAnnotations();
    instruction.dropUnknownNonDebugMetadata({llvm::LLVMContext::MD_prof});
    if (llvm::isa<llvm::FPMathOperator>(instruction)) {
      instruction.copyFastMathFlags(llvm::FastMathFlags());
    }
    if (llvm::Value* replacement = defined_equivalent(instruction, options)) {
      instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    } else if (instruction.isIntDivRem() && !is_harmless_divisor(*instruction.getOperand(1))) {
      guard(instruction.getOperandUse(1));
    } else {
      if (instruction.isVolatile()) {
        instruction.setMetadata(volatile_metadata, llvm::MDNode::get(function.getContext(), {}));
      }
      guard_access(instruction);
    }
  }
}

bool release_harmless(llvm::Function& function) {
  bool has_released = false;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (instruction.isVolatile()) {
      has_released |= release_access(instruction);
    } else if (instruction.isIntDivRem()) {
      const llvm::Value* divisor = guarded_value(*instruction.getOperand(1));
      if (divisor != nullptr && is_harmless_divisor(*divisor)) {
        unguard(instruction.getOperandUse(1));
        has_released = true;
      }
    }
  }
  return has_released;
}

void remove_guards(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (llvm::Value* value = guarded_value(instruction)) {
      instruction.replaceAllUsesWith(value);
      instruction.eraseFromParent();
    }
  }
}

void replace_undefined_values(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    for (llvm::Use& operand : instruction.operands()) {
      llvm::Type& type = *operand->getType();
      if (llvm::isa<llvm::UndefValue>(operand) && (type.isIntOrIntVectorTy() || type.isFPOrFPVectorTy())) {
        operand.set(junk_of(type));
      }
    }
  }
}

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
