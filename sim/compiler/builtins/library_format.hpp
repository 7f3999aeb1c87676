// The compiled form of sim/builtins, which pack_library.cpp writes and library.cpp reads.
//
// A count, that many entries in the order of their keys, and then the bytes that they refer to. Each function is a
// bitcode module by itself, so that loading one costs the same however many there are.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <cstdint>

namespace clmimic::sim {

// Offsets count from the start of the library, so that nothing in it needs a relocation.
struct LibrarySpan {
  std::uint32_t offset;
  std::uint32_t size;
};

struct LibraryEntry {
  // An overload_key.
  LibrarySpan key;
  // Its first function is the one.
  LibrarySpan bitcode;
};

// Moves a function that refers to nothing but declarations into another module of the same context.
// `counterpart` gives that module's function for each of those.
template <typename Counterpart>
void move_function(llvm::Function& function, llvm::Module& destination, Counterpart counterpart) {
  function.removeFromParent();
  destination.getFunctionList().push_back(&function);
  for (llvm::BasicBlock& block : function) {
    for (llvm::Instruction& instruction : block) {
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
        llvm::Function* callee = counterpart(*call->getCalledFunction());
        call->setCalledFunction(callee);
        call->setCallingConv(callee->getCallingConv());
      }
    }
  }
}

// The function of this name in `module`, which is declared like `original` if there is none.
inline llvm::Function* declare_like(const llvm::Function& original, llvm::Module& module) {
  llvm::Function* function = module.getFunction(original.getName());
  if (function == nullptr) {
    function =
        llvm::Function::Create(original.getFunctionType(), llvm::Function::ExternalLinkage, original.getName(), module);
    if (!function->isIntrinsic()) {
      function->copyAttributesFrom(&original);
    }
  }
  return function;
}

}  // namespace clmimic::sim
