// Finds the family of a declaration. The functions that pick bits or elements, of any type, are here too.

#include "sim/compiler/builtins/builtins.hpp"

#include <llvm/IR/Module.h>

#include <algorithm>
#include <numeric>

#include "icd/report.hpp"
#include "sim/compiler/builtins/families.hpp"
#include "sim/compiler/builtins/images.hpp"

namespace clmimic::sim {
namespace {

using llvm::Value;

// A vector's elements are true when their top bit is set, and a scalar when it is not zero.
Value* select(Body& body) {
  Value* choice = body.argument(2);
  Value* is_true = choice->getType()->isVectorTy() ? body.CreateIsNeg(choice) : body.CreateIsNotNull(choice);
  return body.CreateSelect(is_true, body.argument(1), body.argument(0));
}

Value* select_bits(Body& body) {
  llvm::Type* type = body.argument(0)->getType();
  llvm::Type* integer = type->getWithNewType(body.getIntNTy(type->getScalarSizeInBits()));
  Value* clear = body.CreateBitCast(body.argument(0), integer);
  Value* differences = body.CreateXor(clear, body.CreateBitCast(body.argument(1), integer));
  Value* changes = body.CreateAnd(differences, body.CreateBitCast(body.argument(2), integer));
  return body.CreateBitCast(body.CreateXor(clear, changes), type);
}

Value* combine_top_bits(Body& body, llvm::Instruction::BinaryOps operation) {
  Value* combined = body.argument(0);
  if (const unsigned length = body.parameter(0).length; length > 1) {
    combined = body.CreateExtractElement(body.argument(0), std::uint64_t{0});
    for (unsigned index = 1; index < length; ++index) {
      combined = body.CreateBinOp(operation, combined, body.CreateExtractElement(body.argument(0), index));
    }
  }
  return body.CreateZExt(body.CreateIsNeg(combined), body.getInt32Ty());
}

// shuffle and shuffle2.
Value* shuffle(Body& body) {
  const unsigned sources = body.function().arg_size() - 1;
  const unsigned choices = sources * body.parameter(0).length;
  Value* elements = body.argument(0);
  if (sources == 2) {
    llvm::SmallVector<int> both(choices);
    std::iota(both.begin(), both.end(), 0);
    elements = body.CreateShuffleVector(elements, body.argument(1), both);
  }
  const unsigned length = body.parameter(sources).length;
  Value* result = llvm::PoisonValue::get(llvm::FixedVectorType::get(elements->getType()->getScalarType(), length));
  for (unsigned index = 0; index < length; ++index) {
    Value* choice = body.CreateZExtOrTrunc(body.CreateExtractElement(body.argument(sources), index), body.getInt32Ty());
    Value* element = body.CreateExtractElement(elements, body.CreateAnd(choice, choices - 1));
    result = body.CreateInsertElement(result, element, index);
  }
  return result;
}

Generator find_selection(const Signature& signature) {
  const auto& [name, parameters] = signature;
  const auto is_value = [](const ParameterType& type) { return type.is_number() && !type.is_pointer; };
  if (parameters.empty() || !std::ranges::all_of(parameters, is_value)) {
    return nullptr;
  }
  const ParameterType& first = parameters.front();
  const ParameterType& last = parameters.back();
  const bool chooses_from_two = parameters.size() == 3 && parameters[1] == first;
  if (name == "select" && chooses_from_two && last.is_integer() && last.length == first.length) {
    return select;
  }
  if (name == "bitselect" && chooses_from_two && last == first) {
    return select_bits;
  }
  if ((name == "any" || name == "all") && parameters.size() == 1 && first.is_integer()) {
    const auto operation = name == "any" ? llvm::Instruction::Or : llvm::Instruction::And;
    return [=](Body& body) { return combine_top_bits(body, operation); };
  }
  const bool is_shuffle = (name == "shuffle" && parameters.size() == 2) || (name == "shuffle2" && chooses_from_two);
  return is_shuffle && first.length > 1 && last.length > 1 && last.is_integer() ? shuffle : nullptr;
}

std::optional<Signature> signature_of(const llvm::Function& declaration) {
  auto signature = demangle(declaration.getName());
  // Clang turns to_global and its kind into calls with plain names.
  if (declaration.getName().starts_with("__to_") && declaration.arg_size() == 1 &&
      declaration.getArg(0)->getType()->isPointerTy()) {
    ParameterType pointer;
    pointer.is_pointer = true;
    pointer.space = static_cast<AddressSpace>(declaration.getArg(0)->getType()->getPointerAddressSpace());
    signature = Signature{declaration.getName(), {pointer}};
  }
  return signature && signature->parameters.size() == declaration.arg_size() ? signature : std::nullopt;
}

Generator find_generator(const Signature& signature) {
  for (const auto find : {find_conversion, find_vector_access, find_atomic, find_async_copy, find_block_access,
                          find_address_space_function, find_selection, find_in_library}) {
    if (Generator generator = find(signature)) {
      return generator;
    }
  }
  return nullptr;
}

}  // namespace

Value* Body::query(llvm::StringRef name, llvm::Type* result, llvm::ArrayRef<Value*> arguments) {
  llvm::Function* callee = module().getFunction(name);
  if (callee == nullptr) {
    const auto types = llvm::to_vector(llvm::map_range(arguments, [](Value* value) { return value->getType(); }));
    callee = llvm::Function::Create(llvm::FunctionType::get(result, types, /*isVarArg=*/false),
                                    llvm::Function::ExternalLinkage, name, module());
    callee->setCallingConv(llvm::CallingConv::SPIR_FUNC);
    callee->setDoesNotAccessMemory();
    callee->setDoesNotThrow();
    callee->setWillReturn();
  }
  return call(callee, arguments);
}

llvm::Type* Body::size_type() { return getIntPtrTy(module().getDataLayout()); }

bool is_builtin(const llvm::Function& declaration) {
  const auto signature = signature_of(declaration);
  return (signature && find_generator(*signature)) || is_image_builtin(declaration);
}

void define_builtin(llvm::Function& declaration) {
  const auto signature = signature_of(declaration);
  const Generator generator = signature ? find_generator(*signature) : nullptr;
  if (!generator) {
    define_image_builtin(declaration);
    return;
  }
  Body body(declaration, *signature);
  Value* result = generator(body);
  // A mangled name says nothing about the result.
  if ((result != nullptr ? result->getType() : body.getVoidTy()) != body.result_type()) {
    declaration.deleteBody();
    throw Failure("'" + std::string(signature->name) +
                  "' is declared but not defined, and the built-in function of that name returns another type");
  }
  if (body.result_type()->isVoidTy()) {
    body.CreateRetVoid();
  } else {
    body.CreateRet(result);
  }
}

}  // namespace clmimic::sim
