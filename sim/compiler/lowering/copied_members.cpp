#include "sim/compiler/lowering/copied_members.hpp"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/ValueHandle.h>

namespace clmimic::sim {
namespace {

// A part has the copy's place in the source, and its target is the copy's with constants added.
using Copies = llvm::DenseMap<std::pair<const llvm::Value*, const llvm::MDNode*>, llvm::StringRef>;

void find_members(llvm::Instruction& part, const llvm::Value* target, std::uint64_t size, const Copies& copies) {
  const llvm::DataLayout& layout = part.getDataLayout();
  for (llvm::APInt offset(layout.getIndexTypeSizeInBits(target->getType()), 0);;) {
    if (const auto copy = copies.find({target, part.getDebugLoc().getAsMDNode()}); copy != copies.end()) {
      set_members(part, copy->second.substr(offset.getZExtValue(), size));
      return;
    }
    const auto* step = llvm::dyn_cast<llvm::GEPOperator>(target);
    if (step == nullptr || !step->accumulateConstantOffset(layout, offset)) {
      return;
    }
    target = step->getPointerOperand();
  }
}

}  // namespace

void set_members(llvm::Instruction& copy, llvm::StringRef members) {
  llvm::LLVMContext& context = copy.getContext();
  copy.setMetadata(members_metadata, llvm::MDNode::get(context, llvm::MDString::get(context, members)));
}

llvm::StringRef members_of_copy(const llvm::Instruction& copy) {
  const llvm::MDNode* note = copy.hasMetadataOtherThanDebugLoc() ? copy.getMetadata(members_metadata) : nullptr;
  return note != nullptr ? llvm::cast<llvm::MDString>(note->getOperand(0))->getString() : "";
}

void pass_on_members(const llvm::Instruction& copy, llvm::Instruction& store, std::uint64_t first, std::uint64_t size,
                     std::uint64_t end) {
  const llvm::StringRef members = members_of_copy(copy);
  if (members.size() < end) {
    return;
  }
  std::string common(size, '\1');
  for (std::uint64_t offset = first; offset < end; ++offset) {
    if (members[offset] == 0) {
      common[(offset - first) % size] = 0;
    }
  }
  set_members(store, common);
}

void keep_members(llvm::Function& function, llvm::function_ref<void()> split) {
  std::vector<std::tuple<llvm::WeakTrackingVH, llvm::DebugLoc, llvm::StringRef>> wholes;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&instruction);
        copy != nullptr && !members_of_copy(*copy).empty()) {
      wholes.emplace_back(copy->getRawDest(), copy->getDebugLoc(), members_of_copy(*copy));
    }
  }
  split();
  if (wholes.empty()) {
    return;
  }
  Copies copies;
  for (const auto& [target, place, members] : wholes) {
    if (const auto [known, is_new] = copies.try_emplace({target, place.getAsMDNode()}, members);
        !is_new && known->second != members) {
      known->second = "";
    }
  }
  for (llvm::Instruction& part : llvm::instructions(function)) {
    if (!members_of_copy(part).empty()) {
      continue;
    }
    const auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&part);
    const auto* length = copy != nullptr ? llvm::dyn_cast<llvm::ConstantInt>(copy->getLength()) : nullptr;
    if (length != nullptr) {
      find_members(part, copy->getRawDest(), length->getZExtValue(), copies);
    } else if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&part)) {
      const std::uint64_t size = part.getDataLayout().getTypeStoreSize(store->getValueOperand()->getType());
      find_members(part, store->getPointerOperand(), size, copies);
    }
  }
}

}  // namespace clmimic::sim
