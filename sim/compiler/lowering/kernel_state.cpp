#include "sim/compiler/lowering/kernel_state.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "sim/compiler/primitives.hpp"

namespace clmimic::sim {

bool settle_kernel_state(llvm::Function& kernel, unsigned wave_width) {
  llvm::StringMap<llvm::AllocaInst*> registers;
  const auto register_named = [&](llvm::StringRef name, llvm::Type* type) {
    llvm::AllocaInst*& variable = registers[name];
    if (variable == nullptr) {
      llvm::IRBuilder<> entry(&kernel.getEntryBlock(), kernel.getEntryBlock().begin());
      variable = entry.CreateAlloca(type);
      entry.CreateStore(llvm::Constant::getNullValue(type), variable);
    }
    return variable;
  };

  std::vector<llvm::CallInst*> settled;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr || call->getCalledFunction() == nullptr) {
      continue;
    }
    const auto [name, suffix] = call->getCalledFunction()->getName().split('.');
    const std::string_view primitive = name;
    llvm::IRBuilder<> builder(call);
    if (primitive == primitives::wave_width) {
      call->replaceAllUsesWith(builder.getInt32(wave_width));
    } else if (primitive == primitives::get_register) {
      call->replaceAllUsesWith(builder.CreateLoad(call->getType(), register_named(suffix, call->getType())));
    } else if (primitive == primitives::set_register) {
      builder.CreateStore(call->getArgOperand(0), register_named(suffix, call->getArgOperand(0)->getType()));
    } else if (primitive != primitives::exit) {
      continue;
    }
    settled.push_back(call);
  }

  for (llvm::CallInst* call : settled) {
    if (std::string_view(call->getCalledFunction()->getName()) == primitives::exit) {
      llvm::BasicBlock* block = call->getParent();
      block->splitBasicBlock(call);
      block->getTerminator()->eraseFromParent();
      llvm::IRBuilder<>(block).CreateRetVoid();
    }
    call->eraseFromParent();
  }
  return !settled.empty();
}

}  // namespace clmimic::sim
