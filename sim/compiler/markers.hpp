// Calls that stand where the program has something wrong, or something that the simulator lacks. They matter only if a
// kernel can reach them. The words follow a dot in the callee's name, and so survive linking and binaries.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "sim/compiler/primitives.hpp"

namespace clmimic::sim {

inline void mark(llvm::IRBuilder<>& builder, std::string_view marker, std::string_view words) {
  const std::string name = std::string(marker).append(".").append(words);
  builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, builder.getVoidTy()));
}

// The build fails with this error.
inline void mark_invalid(llvm::IRBuilder<>& builder, std::string_view error) {
  mark(builder, primitives::invalid, error);
}

// The build succeeds, and a launch stops with a message that names `what`.
inline void mark_absent(llvm::IRBuilder<>& builder, std::string_view what) { mark(builder, primitives::absent, what); }

}  // namespace clmimic::sim
