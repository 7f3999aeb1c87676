#include "sim/compiler/lowering/guards.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "sim/compiler/lowering/copied_members.hpp"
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

// A pointer that an instruction reads or writes through. No size means one that is not a constant.
struct Touch {
  llvm::Use* pointer;
  std::optional<std::uint64_t> size;
  bool writes;
  llvm::Align alignment = {};
};

llvm::SmallVector<Touch, 2> touches_of(llvm::Instruction& instruction) {
  const auto size_of = [&](llvm::Type* type) {
    return instruction.getDataLayout().getTypeStoreSize(type).getFixedValue();
  };
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    return {{&load->getOperandUse(0), size_of(load->getType()), false, load->getAlign()}};
  }
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    return {{&store->getOperandUse(1), size_of(store->getValueOperand()->getType()), true, store->getAlign()}};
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
  return touch.size && *touch.size <= object_size && offset.ule(object_size - *touch.size) &&
         llvm::isAligned(touch.alignment, offset.getZExtValue());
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

// Inlining would make the copy, with nothing to guard it.
void copy_structure_arguments(llvm::CallInst& call) {
  for (llvm::Use& argument : call.args()) {
    llvm::Type* type = call.getParamByValType(argument.getOperandNo());
    const std::uint64_t size = type != nullptr ? call.getDataLayout().getTypeAllocSize(type).getFixedValue() : 0;
    if (type == nullptr || is_harmless({&argument, size, false}, call.getDataLayout())) {
      continue;
    }
    llvm::BasicBlock& entry = call.getFunction()->getEntryBlock();
    llvm::AllocaInst* copy = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
    const llvm::MaybeAlign alignment = call.getParamAlign(argument.getOperandNo());
    guard_access(*llvm::IRBuilder<>(&call).CreateMemCpy(copy, copy->getAlign(), argument, alignment, size));
    argument.set(copy);
  }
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
  if (callee != nullptr && callee->getIntrinsicID() == llvm::Intrinsic::trap) {
    // Every device faults on this too, and the finding shows the line.
    llvm::StoreInst* store =
        builder.CreateStore(builder.getInt8(0), llvm::ConstantPointerNull::get(builder.getPtrTy(1)), true);
    guard_access(*store);
    return store;
  }
  if (callee != nullptr && callee->getIntrinsicID() == llvm::Intrinsic::fmuladd && !options.fuses_multiply_add) {
    return builder.CreateFAdd(builder.CreateFMul(call->getOperand(0), call->getOperand(1)), call->getOperand(2));
  }
  return nullptr;
}

}  // namespace

llvm::Constant* junk_of(llvm::Type& type, bool may_be_counter) {
  if (!type.isIntOrIntVectorTy() && !type.isFPOrFPVectorTy()) {
    return llvm::UndefValue::get(&type);
  }
  const unsigned bits = type.getScalarSizeInBits();
  llvm::APInt junk = llvm::APInt::getSplat(std::max(bits, 8U), llvm::APInt(8, junk_byte)).trunc(bits);
  if (may_be_counter && type.isIntegerTy() && bits >= bits_in(Width::narrow)) {
    junk.clearSignBit();
  }
  return type.isIntOrIntVectorTy()
             ? llvm::ConstantInt::get(&type, junk)
             : llvm::ConstantFP::get(&type, llvm::APFloat(type.getScalarType()->getFltSemantics(), junk));
}

llvm::Value* guarded_value(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && callee->getName().starts_with(guard_prefix) ? call->getArgOperand(0) : nullptr;
}

llvm::Value& unguarded(llvm::Value& value) {
  llvm::Value* inner = guarded_value(value);
  return inner != nullptr ? *inner : value;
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

bool is_volatile_in_source(const llvm::Instruction& access) { return access.hasMetadata(volatile_metadata); }

void guard_function(llvm::Function& function, const LoweringOptions& options) {
  const unsigned members = function.getContext().getMDKindID(members_metadata);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    instruction.dropPoisonGeneratingAnnotations();
    instruction.dropUnknownNonDebugMetadata({llvm::LLVMContext::MD_prof, members});
    if (llvm::isa<llvm::FPMathOperator>(instruction)) {
      instruction.copyFastMathFlags(llvm::FastMathFlags());
    }
    if (llvm::Value* replacement = defined_equivalent(instruction, options)) {
      instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    } else if (instruction.isIntDivRem() && !is_harmless_divisor(*instruction.getOperand(1))) {
      guard(instruction.getOperandUse(1));
    } else if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction); call != nullptr && call->hasByValArgument()) {
      copy_structure_arguments(*call);
    } else {
      if (instruction.isVolatile()) {
        instruction.setMetadata(volatile_metadata, llvm::MDNode::get(function.getContext(), {}));
      }
      guard_access(instruction);
    }
  }
}

void mark_divisors(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (instruction.isIntDivRem() && !is_harmless_divisor(*instruction.getOperand(1))) {
      llvm::Value* divisor = instruction.getOperand(1);
      std::string name(primitives::check_divisor);
      llvm::raw_string_ostream(name) << '.' << *divisor->getType();
      llvm::IRBuilder<> builder(&instruction);
      builder.CreateCall(function.getParent()->getOrInsertFunction(name, builder.getVoidTy(), divisor->getType()),
                         divisor);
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

void replace_undefined_values(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    for (llvm::Use& operand : instruction.operands()) {
      llvm::Type& type = *operand->getType();
      if (llvm::isa<llvm::UndefValue>(operand) && (type.isIntOrIntVectorTy() || type.isFPOrFPVectorTy())) {
        operand.set(junk_of(type, llvm::isa<llvm::PHINode>(instruction)));
      }
    }
  }
}

}  // namespace clmimic::sim
