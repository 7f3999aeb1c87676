// The families of built-in functions. Each looks at a signature, and answers with the way to build it or with nothing.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <functional>
#include <string_view>

#include "sim/compiler/builtins/signature.hpp"

namespace clmimic::sim {

// A builder that stands in the first block of the function that is being defined.
class Body : public llvm::IRBuilder<> {
 public:
  Body(llvm::Function& function, const Signature& signature)
      : IRBuilder(llvm::BasicBlock::Create(function.getContext(), "", &function)),
        function_(function),
        signature_(signature) {}

  [[nodiscard]] llvm::Function& function() const { return function_; }
  [[nodiscard]] llvm::Module& module() const { return *function_.getParent(); }
  [[nodiscard]] const Signature& signature() const { return signature_; }
  [[nodiscard]] const ParameterType& parameter(unsigned index) const { return signature_.parameters[index]; }
  [[nodiscard]] llvm::Value* argument(unsigned index) const { return function_.getArg(index); }
  [[nodiscard]] llvm::Type* result_type() const { return function_.getReturnType(); }

  // Of a number or a vector, or of the one that a pointer points to.
  llvm::Type* value_type(const ParameterType& type) {
    llvm::Type* element = !type.is_floating() ? getIntNTy(type.bits)
                          : type.bits == 16   ? getHalfTy()
                          : type.bits == 32   ? getFloatTy()
                                              : getDoubleTy();
    return type.length == 1 ? element : llvm::FixedVectorType::get(element, type.length);
  }

  llvm::Value* call(llvm::Function* callee, llvm::ArrayRef<llvm::Value*> arguments = {}) {
    llvm::CallInst* instruction = CreateCall(callee, arguments);
    instruction->setCallingConv(callee->getCallingConv());
    return instruction;
  }

  // Calls a primitive or a work-item function that has no effect.
  llvm::Value* query(llvm::StringRef name, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments = {});
  llvm::Type* size_type();

 private:
  llvm::Function& function_;
  const Signature& signature_;
};

// Gives the function's result, or null if it has none.
using Generator = std::function<llvm::Value*(Body&)>;

// library.cpp: the functions of sim/builtins, and the overloads that follow from them.
Generator find_in_library(const Signature& signature);
// Calls the function that the library has under this overload_key.
llvm::Value* call_library(Body& body, std::string_view key, llvm::ArrayRef<llvm::Value*> arguments);

// blocks.cpp
Generator find_block_access(const Signature& signature);

// conversions.cpp
Generator find_conversion(const Signature& signature);
Generator find_vector_access(const Signature& signature);

// memory.cpp
Generator find_atomic(const Signature& signature);
Generator find_async_copy(const Signature& signature);
Generator find_address_space_function(const Signature& signature);

}  // namespace clmimic::sim
