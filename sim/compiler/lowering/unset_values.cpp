#include "sim/compiler/lowering/unset_values.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "sim/compiler/builtins/signature.hpp"
#include "sim/compiler/lowering/guards.hpp"

namespace clmimic::sim {
namespace {

constexpr llvm::StringRef number_prefix = "clmimic.unset.number.";
constexpr llvm::StringRef aggregate_prefix = "clmimic.unset.aggregate.";
// More than the engine has of private memory.
constexpr std::uint64_t start_value_bytes = 1U << 30U;

enum Discriminator : std::uint8_t { in_copy = 1, in_builtin = 2 };

llvm::StringRef name_in_source(const llvm::AllocaInst& variable) {
  const llvm::StringRef name = variable.getName();
  return name.contains('.') || name == "retval" || name.rtrim("0123456789") == "tmp" ? "" : name;
}

llvm::GlobalVariable& start_value_of(llvm::AllocaInst& variable) {
  llvm::Module& module = *variable.getModule();
  const llvm::StringRef prefix = variable.getAllocatedType()->isAggregateType() ? aggregate_prefix : number_prefix;
  const std::string name = (prefix + name_in_source(variable)).str();
  if (llvm::GlobalVariable* known = module.getNamedGlobal(name)) {
    return *known;
  }
  llvm::Type* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), start_value_bytes);
  return *new llvm::GlobalVariable(module, type, true, llvm::GlobalValue::ExternalLinkage, nullptr, name, nullptr,
                                   llvm::GlobalValue::NotThreadLocal, static_cast<unsigned>(AddressSpace::constant));
}

std::optional<UnsetVariable> unset_variable_at(const llvm::Value& pointer) {
  const auto* start_value = llvm::dyn_cast<llvm::GlobalVariable>(pointer.stripInBoundsOffsets());
  llvm::StringRef name = start_value != nullptr ? start_value->getName() : "";
  const bool is_aggregate = name.consume_front(aggregate_prefix);
  return is_aggregate || name.consume_front(number_prefix) ? std::optional(UnsetVariable{name, is_aggregate})
                                                           : std::nullopt;
}

void discriminate(llvm::Instruction& instruction, Discriminator discriminator) {
  const llvm::DILocation* location = instruction.getDebugLoc().get();
  if (llvm::DISubprogram* scope = instruction.getFunction()->getSubprogram(); location == nullptr && scope != nullptr) {
    location = llvm::DILocation::get(instruction.getContext(), 0, 0, scope);
  }
  if (location != nullptr) {
    instruction.setDebugLoc(location->cloneWithDiscriminator(discriminator));
  }
}

// A program may copy a structure byte by byte, which would pass for a use of each. The later elements of a long array
// are left out.
void set_holes(llvm::IRBuilder<>& builder, llvm::AllocaInst& variable, llvm::Type& type, std::uint64_t offset) {
  constexpr std::uint64_t furthest = 256;
  const llvm::DataLayout& layout = variable.getDataLayout();
  const auto set_member = [&](llvm::Type* member, std::uint64_t start, std::uint64_t end) {
    set_holes(builder, variable, *member, offset + start);
    if (const std::uint64_t used = start + layout.getTypeStoreSize(member); used < end) {
      builder.CreateMemSet(builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), &variable, offset + used),
                           junk_of(*builder.getInt8Ty(), false), end - used, llvm::Align());
    }
  };
  if (auto* structure = llvm::dyn_cast<llvm::StructType>(&type)) {
    const llvm::StructLayout& members = *layout.getStructLayout(structure);
    for (unsigned index = 0; index < structure->getNumElements(); ++index) {
      const bool is_last = index + 1 == structure->getNumElements();
      set_member(structure->getElementType(index), members.getElementOffset(index),
                 is_last ? members.getSizeInBytes() : members.getElementOffset(index + 1));
    }
  } else if (type.isArrayTy() && type.getArrayElementType()->isAggregateType()) {
    const std::uint64_t stride = layout.getTypeAllocSize(type.getArrayElementType());
    for (std::uint64_t start = 0; start < stride * type.getArrayNumElements() && offset + start < furthest;
         start += stride) {
      set_holes(builder, variable, *type.getArrayElementType(), offset + start);
    }
  }
}

// The asynchronous copies take a structure as bytes, and a vector of three as one of four.
bool may_copy_padding(const llvm::Function& builtin) {
  const std::optional<Signature> signature = demangle(builtin.getName());
  if (!signature || !signature->name.starts_with("async_work_group_") || signature->parameters.empty()) {
    return false;
  }
  const ParameterType& element = signature->parameters.front();
  return element.length == 3 || (element.bits == 8 && element.length == 1);
}

}  // namespace

void mark_unset_variables(llvm::Function& function) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  llvm::IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  builder.SetCurrentDebugLocation({});
  std::vector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : llvm::make_range(entry.begin(), builder.GetInsertPoint())) {
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      variables.push_back(variable);
    }
  }
  for (llvm::AllocaInst* variable : variables) {
    llvm::Type* type = variable->getAllocatedType();
    const std::uint64_t size =
        variable->getAllocationSize(function.getDataLayout()).value_or(llvm::TypeSize::getZero());
    if (size == 0 || size > start_value_bytes || type->isTargetExtTy() || variable->getName().ends_with(".addr")) {
      continue;
    }
    llvm::GlobalVariable* start_value = &start_value_of(*variable);
    if (!type->isAggregateType() && llvm::isAllocaPromotable(variable)) {
      builder.CreateStore(builder.CreateLoad(type, start_value), variable);
    } else {
      builder.CreateMemCpy(variable, variable->getAlign(), start_value, variable->getAlign(), size);
      set_holes(builder, *variable, *type, 0);
    }
  }
}

// Their bodies have no locations, and take that of the call.
void mark_builtin_calls(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee != nullptr && !callee->isIntrinsic() && !callee->isMaterializable() &&
        callee->getSubprogram() == nullptr) {
      discriminate(instruction, may_copy_padding(*callee) ? in_copy : in_builtin);
    }
  }
}

void mark_copies(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (llvm::isa<llvm::MemTransferInst>(instruction)) {
      discriminate(instruction, in_copy);
    }
  }
}

void drop_unset_copies(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction);
    if (copy != nullptr && unset_variable_at(*copy->getRawSource())) {
      instruction.eraseFromParent();
    }
  }
  for (llvm::Instruction& variable : llvm::make_early_inc_range(function.getEntryBlock())) {
    if (llvm::isa<llvm::AllocaInst>(variable) && variable.use_empty()) {
      variable.eraseFromParent();
    }
  }
}

void keep_places_of_switches(llvm::Function& function, llvm::function_ref<void()> lower) {
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> placed;
  // Lowering also removes the blocks that can't be reached.
  std::vector<std::pair<llvm::WeakVH, llvm::DebugLoc>> pending;
  for (llvm::BasicBlock& block : function) {
    placed.insert(&block);
    if (llvm::isa<llvm::SwitchInst>(block.getTerminator())) {
      pending.emplace_back(&block, block.getTerminator()->getDebugLoc());
    }
  }
  lower();
  while (!pending.empty()) {
    const auto [handle, location] = pending.back();
    pending.pop_back();
    if (auto* block = llvm::cast_or_null<llvm::BasicBlock>(static_cast<llvm::Value*>(handle))) {
      block->getTerminator()->setDebugLoc(location);
      for (llvm::BasicBlock* next : llvm::successors(block)) {
        if (placed.insert(next).second) {
          pending.emplace_back(next, location);
        }
      }
    }
  }
}

std::optional<UnsetVariable> unset_variable_in(const llvm::Value& value) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&value);
  return load != nullptr ? unset_variable_at(*load->getPointerOperand()) : std::nullopt;
}

bool is_incidental(const llvm::Instruction& instruction) {
  const llvm::DILocation* location = instruction.getDebugLoc().get();
  return location != nullptr && location->getDiscriminator() == (instruction.isTerminator() ? in_builtin : in_copy);
}

}  // namespace clmimic::sim
