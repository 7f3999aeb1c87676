#include "sim/compiler/native/operation_library.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IntrinsicInst.h>

#include "icd/report.hpp"

asm(".pushsection .rodata\n"
    ".balign 4\n"
    "clmimic_operations: .incbin \"" CLMIMIC_OPERATIONS
    "\"\n"
    "clmimic_operations_end:\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const char clmimic_operations[], clmimic_operations_end[];

namespace clmimic::sim {
namespace {

// Copies a function of one block, with each scalar made as long a vector as `like` is.
class Widener {
 public:
  Widener(llvm::IRBuilderBase& builder, llvm::Type* like) : builder_(builder), like_(like) {}

  llvm::Value* copy(llvm::Function& function, llvm::ArrayRef<llvm::Value*> operands) {
    for (llvm::Argument& argument : function.args()) {
      llvm::Type* type = widened(argument.getType());
      llvm::Value* operand = builder_.CreateBitCast(operands[argument.getArgNo()], type);
      // LLVM would fold a product with one, which must flush a denormal where the profile does.
      copies_[&argument] = type->isFPOrFPVectorTy() ? builder_.CreateArithmeticFence(operand, type) : operand;
    }
    llvm::BasicBlock& block = function.front();
    for (llvm::Instruction& instruction : llvm::drop_end(block)) {
      auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      llvm::Value* copied = call != nullptr ? copy_call(*call) : copy_plain(instruction);
      copies_[&instruction] = copied;
    }
    llvm::Value* result = copy_of(block.back().getOperand(0));
    return builder_.CreateBitCast(result, widened(builder_.getIntNTy(result->getType()->getScalarSizeInBits())));
  }

 private:
  [[nodiscard]] llvm::Type* widened(llvm::Type* type) const { return like_->getWithNewType(type); }

  llvm::Value* copy_of(llvm::Value* original) {
    auto* constant = llvm::dyn_cast<llvm::Constant>(original);
    auto* vector = llvm::dyn_cast<llvm::VectorType>(like_);
    if (constant == nullptr) {
      return copies_.at(original);
    }
    return vector != nullptr ? llvm::ConstantVector::getSplat(vector->getElementCount(), constant) : constant;
  }

  llvm::Value* copy_plain(llvm::Instruction& original) {
    llvm::Instruction* copied = original.clone();
    copied->mutateType(widened(original.getType()));
    for (llvm::Use& operand : copied->operands()) {
      operand = copy_of(operand);
    }
    return builder_.Insert(copied);
  }

  llvm::Value* copy_call(llvm::IntrinsicInst& original) {
    const llvm::Intrinsic::ID id = original.getIntrinsicID();
    llvm::SmallVector<llvm::Value*> arguments;
    for (const auto& [index, argument] : llvm::enumerate(original.args())) {
      arguments.push_back(llvm::isVectorIntrinsicWithScalarOpAtArg(id, index) ? argument.get() : copy_of(argument));
    }
    return builder_.CreateIntrinsic(widened(original.getType()), id, arguments);
  }

  llvm::IRBuilderBase& builder_;
  llvm::Type* like_;
  llvm::SmallDenseMap<llvm::Value*, llvm::Value*, 16> copies_;
};

}  // namespace

OperationLibrary::OperationLibrary(llvm::LLVMContext& context) {
  const llvm::StringRef bitcode(clmimic_operations, clmimic_operations_end - &clmimic_operations[0]);
  module_ = llvm::cantFail(llvm::getLazyBitcodeModule({bitcode, "operations"}, context));
}

llvm::Function& OperationLibrary::function_for(Operation operation, Width width) const {
  static constexpr std::array names{
#define OPERATION(name, ...) std::array{"narrow_" #name, "wide_" #name},
#include "sim/program/operations.def"
#undef OPERATION
  };
  const char* name = names.at(static_cast<std::size_t>(operation))[static_cast<std::size_t>(width)];
  auto& function = *llvm::cast<llvm::Function>(module_->getNamedGlobal(name)->getInitializer());
  llvm::cantFail(function.materialize());
  if (function.size() != 1) {
    throw Failure(fmt::format("Clang has left a branch in {}", name));
  }
  return function;
}

bool OperationLibrary::takes_floats(Operation operation, Width width) const {
  return function_for(operation, width).getArg(0)->getType()->isFloatingPointTy();
}

llvm::Value* OperationLibrary::apply(llvm::IRBuilderBase& builder, Operation operation, Width width,
                                     llvm::ArrayRef<llvm::Value*> operands) const {
  return Widener(builder, operands.front()->getType()).copy(function_for(operation, width), operands);
}

}  // namespace clmimic::sim
