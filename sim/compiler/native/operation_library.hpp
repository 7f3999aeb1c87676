// The rows of operations.def as LLVM's instructions, for one lane or for a vector of them.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "sim/program/operations.hpp"

namespace clmimic::sim {

class OperationLibrary {
 public:
  explicit OperationLibrary(llvm::LLVMContext& context);

  [[nodiscard]] bool takes_floats(Operation operation, Width width) const;

  // The operands and the result are integers, and either all scalars or all vectors.
  llvm::Value* apply(llvm::IRBuilderBase& builder, Operation operation, Width width,
                     llvm::ArrayRef<llvm::Value*> operands) const;

 private:
  [[nodiscard]] llvm::Function& function_for(Operation operation, Width width) const;

  std::unique_ptr<llvm::Module> module_;
};

}  // namespace clmimic::sim
