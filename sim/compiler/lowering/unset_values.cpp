#include "sim/compiler/lowering/unset_values.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "sim/compiler/builtins/signature.hpp"
#include "sim/compiler/lowering/block_operations.hpp"
#include "sim/compiler/lowering/copied_members.hpp"
#include "sim/compiler/lowering/guards.hpp"
#include "sim/compiler/lowering/lowering.hpp"

namespace clmimic::sim {
namespace {

constexpr llvm::StringRef number_prefix = "clmimic.unset.number.";
constexpr llvm::StringRef aggregate_prefix = "clmimic.unset.aggregate.";
// For an aggregate that can be declared more than once.
constexpr llvm::StringRef declared_prefix = "clmimic.unset.declared.";
// More than the engine has of private memory.
constexpr std::uint64_t start_value_bytes = 1U << 30U;

enum Discriminator : std::uint8_t { none, in_builtin, in_copy, in_copy_of_bytes, in_copy_of_triples };

llvm::StringRef name_in_source(const llvm::Value& variable) {
  const llvm::StringRef name = variable.getName();
  return name.contains('.') || name == "retval" || name.rtrim("0123456789") == "tmp" ? "" : name;
}

llvm::GlobalVariable& start_value_of(const llvm::Value& variable, llvm::StringRef prefix, llvm::Module& module) {
  const std::string name = (prefix + name_in_source(variable)).str();
  if (llvm::GlobalVariable* known = module.getNamedGlobal(name)) {
    return *known;
  }
  llvm::Type* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), start_value_bytes);
  return *new llvm::GlobalVariable(module, type, true, llvm::GlobalValue::ExternalLinkage, nullptr, name, nullptr,
                                   llvm::GlobalValue::NotThreadLocal, static_cast<unsigned>(AddressSpace::constant));
}

std::optional<UnsetVariable> unset_variable_at(const llvm::Value& pointer) {
  const auto* start_value = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(&pointer));
  llvm::StringRef name = start_value != nullptr ? start_value->getName() : "";
  const bool is_aggregate = name.consume_front(aggregate_prefix) || name.consume_front(declared_prefix);
  return is_aggregate || name.consume_front(number_prefix) ? std::optional(UnsetVariable{name, is_aggregate})
                                                           : std::nullopt;
}

unsigned discriminator_of(const llvm::Instruction& instruction) {
  const llvm::DILocation* location = instruction.getDebugLoc().get();
  return location != nullptr ? location->getDiscriminator() : unsigned{none};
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
void set_holes(llvm::IRBuilder<>& builder, llvm::Value& variable, llvm::Type& type, std::uint64_t offset) {
  constexpr std::uint64_t furthest = 256;
  const llvm::DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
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

// The asynchronous copies take a structure as bytes or words, and a vector of three as one of four.
Discriminator discriminator_of_call(const llvm::Function& builtin, const llvm::Function& caller) {
  const std::optional<Signature> signature = demangle(builtin.getName());
  if (!signature || !signature->name.starts_with("async_work_group_") || signature->parameters.empty()) {
    return in_builtin;
  }
  const llvm::Attribute casts_padding = caller.getFnAttribute(casts_padding_attribute);
  const ParameterType& element = signature->parameters.front();
  if (casts_padding.getValueAsBool()) {
    return in_copy;
  }
  if (element.bits == 8 && element.length == 1) {
    return casts_padding.isValid() ? in_copy_of_bytes : in_copy;
  }
  return element.length == 3 ? in_copy_of_triples : in_builtin;
}

// The holes of private variables are set, and a copy as bytes or words names no members.
bool may_be_part_of_copy(const llvm::LoadInst& load) {
  const auto space = static_cast<AddressSpace>(load.getPointerAddressSpace());
  const auto* step = llvm::dyn_cast<llvm::GEPOperator>(load.getPointerOperand());
  const bool names_member = step != nullptr && step->getSourceElementType()->isStructTy() && step->getNumIndices() > 1;
  return space != AddressSpace::private_memory && space != AddressSpace::constant && !names_member;
}

// A structure that is returned may be built in the caller's memory.
llvm::Type* type_of_variable(const llvm::Value& variable) {
  if (const auto* own = llvm::dyn_cast<llvm::AllocaInst>(&variable)) {
    return own->isArrayAllocation() ? nullptr : own->getAllocatedType();
  }
  const auto* result = llvm::dyn_cast<llvm::Argument>(&variable);
  return result != nullptr ? result->getParamStructRetType() : nullptr;
}

void make_unset(llvm::IRBuilder<>& builder, llvm::Value& variable, llvm::StringRef prefix_of_aggregate) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::Type* type = type_of_variable(variable);
  const std::uint64_t size = type != nullptr ? module.getDataLayout().getTypeAllocSize(type).getFixedValue() : 0;
  if (size == 0 || size > start_value_bytes || type->isTargetExtTy() || variable.getName().ends_with(".addr")) {
    return;
  }
  llvm::GlobalVariable* start_value =
      &start_value_of(variable, type->isAggregateType() ? prefix_of_aggregate : number_prefix, module);
  if (!type->isAggregateType() && llvm::isAllocaPromotable(llvm::cast<llvm::AllocaInst>(&variable))) {
    builder.CreateStore(builder.CreateLoad(type, start_value), &variable);
  } else {
    const llvm::Align alignment = variable.getPointerAlignment(module.getDataLayout());
    builder.CreateMemCpy(&variable, alignment, start_value, alignment, size);
    set_holes(builder, variable, *type, 0);
  }
}

// The copies that inlining makes of a variable share their memory.
const void* memory_of(const llvm::Value& pointer) {
  const llvm::Value* object = llvm::getUnderlyingObject(&pointer);
  const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(object);
  const void* original = variable != nullptr ? variable->getMetadata(original_variable_metadata) : nullptr;
  return original != nullptr ? original : object;
}

// The copies of start values to memory that an earlier declaration may have left something in.
llvm::SmallPtrSet<const llvm::Instruction*, 8> repeated_declarations(llvm::Function& function) {
  std::vector<std::pair<llvm::MemTransferInst*, bool>> latest_first;
  for (auto blocks = llvm::scc_begin(&function); !blocks.isAtEnd(); ++blocks) {
    for (llvm::BasicBlock* block : *blocks) {
      for (llvm::Instruction& instruction : llvm::reverse(*block)) {
        auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction);
        if (copy != nullptr &&
            llvm::getUnderlyingObject(copy->getRawSource())->getName().starts_with(declared_prefix)) {
          latest_first.emplace_back(copy, blocks.hasCycle());
        }
      }
    }
  }
  llvm::SmallPtrSet<const void*, 8> declared;
  llvm::SmallPtrSet<const llvm::Instruction*, 8> repeated;
  for (const auto& [copy, is_in_loop] : llvm::reverse(latest_first)) {
    if ((!declared.insert(memory_of(*copy->getRawDest())).second || is_in_loop) && is_short_operation(*copy)) {
      repeated.insert(copy);
    }
  }
  return repeated;
}

}  // namespace

void mark_unset_variables(llvm::Function& function) {
  llvm::SmallPtrSet<const llvm::Value*, 8> declared;
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (auto* mark = llvm::dyn_cast<llvm::LifetimeIntrinsic>(&instruction)) {
      llvm::IRBuilder<> builder(mark);
      make_unset(builder, *mark->getArgOperand(1), declared_prefix);
      declared.insert(mark->getArgOperand(1));
      mark->eraseFromParent();
    }
  }
  llvm::BasicBlock& entry = function.getEntryBlock();
  llvm::IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  builder.SetCurrentDebugLocation({});
  std::vector<llvm::Instruction*> variables;
  for (llvm::Instruction& instruction : llvm::make_range(entry.begin(), builder.GetInsertPoint())) {
    if (llvm::isa<llvm::AllocaInst>(instruction) && !declared.contains(&instruction)) {
      variables.push_back(&instruction);
    }
  }
  for (llvm::Instruction* variable : variables) {
    make_unset(builder, *variable, aggregate_prefix);
  }
}

// Their bodies have no locations, and take that of the call.
void mark_builtin_calls(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee != nullptr && !callee->isIntrinsic() && !callee->isMaterializable() &&
        callee->getSubprogram() == nullptr) {
      discriminate(instruction, discriminator_of_call(*callee, function));
    }
  }
}

// A loop of the program's own may copy a structure as bytes or words.
void mark_moves_of_padding(llvm::Function& function) {
  if (!function.getFnAttribute(casts_padding_attribute).getValueAsBool()) {
    return;
  }
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    auto* load = store != nullptr ? llvm::dyn_cast<llvm::LoadInst>(store->getValueOperand()) : nullptr;
    if (load != nullptr && load->hasOneUse() && may_be_part_of_copy(*load)) {
      discriminate(*load, in_copy);
      discriminate(*store, in_copy);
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
  const auto repeated = repeated_declarations(function);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction);
    if (copy != nullptr && unset_variable_at(*copy->getRawSource()) && !repeated.contains(copy)) {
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
  const unsigned discriminator = discriminator_of(instruction);
  return instruction.isTerminator() ? discriminator == in_builtin : discriminator >= in_copy;
}

std::uint32_t member_bytes_of(const llvm::Instruction& store, std::uint64_t displacement, unsigned element_bytes) {
  switch (discriminator_of(store)) {
    case in_copy_of_bytes:
      return 1;
    case in_copy_of_triples:
      return (1U << 3 * element_bytes) - 1;
    case in_copy: {
      const llvm::StringRef members = members_of_copy(store).substr(displacement, 32);
      std::uint32_t bits = 0;
      for (std::size_t byte = 0; byte < members.size(); ++byte) {
        bits |= members[byte] != 0 ? 1U << byte : 0;
      }
      return bits;
    }
    default:
      return 0;
  }
}

}  // namespace clmimic::sim
