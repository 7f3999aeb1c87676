// Loads functions of sim/builtins, and makes vector and half overloads out of them.

#include <llvm/Bitcode/BitcodeReader.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "sim/compiler/builtins/builtins.hpp"
#include "sim/compiler/builtins/families.hpp"
#include "sim/compiler/builtins/library_format.hpp"

asm(".pushsection .rodata\n"
    ".balign 4\n"
    "clmimic_builtin_library: .incbin \"" CLMIMIC_BUILTIN_LIBRARY
    "\"\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const char clmimic_builtin_library[];

namespace clmimic::sim {
namespace {

llvm::StringRef text_of(LibrarySpan span) { return {clmimic_builtin_library + span.offset, span.size}; }

// A whole key ends with a bracket, and so is the start of no other.
const LibraryEntry* find_entry(llvm::StringRef key) {
  std::uint32_t count = 0;
  std::memcpy(&count, clmimic_builtin_library, sizeof count);
  const std::span entries(reinterpret_cast<const LibraryEntry*>(clmimic_builtin_library + sizeof count), count);
  const auto found =
      std::ranges::partition_point(entries, [&](const LibraryEntry& entry) { return text_of(entry.key) < key; });
  return found != entries.end() && text_of(found->key).starts_with(key) ? &*found : nullptr;
}

// The library knows no size_t, and so calls work-item functions through "narrow.NAME", which returns a uint.
llvm::Function* link_callee(const llvm::Function& callee, llvm::Module& module) {
  llvm::Function* function = declare_like(callee, module);
  llvm::StringRef name = callee.getName();
  if (function->isDeclaration() && name.consume_front("narrow.")) {
    function->setLinkage(llvm::Function::InternalLinkage);
    const Signature unused;
    Body body(*function, unused);
    const llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(function->args()));
    body.CreateRet(body.CreateTrunc(body.query(name, body.size_type(), arguments), body.result_type()));
  }
  return function;
}

llvm::Function* load(std::string_view key, llvm::Module& module) {
  const std::string name = "builtin." + std::string(key);
  if (llvm::Function* loaded = module.getFunction(name)) {
    return loaded;
  }
  const llvm::MemoryBufferRef bitcode(text_of(find_entry(key)->bitcode), "");
  const auto source = llvm::cantFail(llvm::parseBitcodeFile(bitcode, module.getContext()));
  llvm::Function& function = *source->begin();
  move_function(function, module, [&](const llvm::Function& callee) { return link_callee(callee, module); });
  function.setName(name);
  return &function;
}

// Fits a value of the library's function to the overload's type, or the other way round.
llvm::Value* fit(Body& body, llvm::Value* value, llvm::Type* type, bool is_in_vector = false) {
  if (value->getType()->isIntegerTy(1) && type->isIntegerTy()) {
    return body.CreateIntCast(value, type, /*isSigned=*/is_in_vector);
  }
  const bool changes_precision =
      value->getType()->isFPOrFPVectorTy() && type == value->getType()->getWithNewType(type->getScalarType());
  return changes_precision && type->isFPOrFPVectorTy() ? body.CreateFPCast(value, type) : value;
}

// Calls a function of the library on whole arguments, or on one element of each.
class Application {
 public:
  Application(Body& body, std::string_view key) : body_(body), callee_(load(key, body.module())) {
    const auto& parameters = body.signature().parameters;
    if (!parameters.empty() && parameters.back().is_pointer) {
      output_type_ = body.value_type(parameters.back());
      llvm::Type* element = output_type_->getScalarType();
      const bool is_through_float = element->isHalfTy() && callee_->getReturnType()->isFloatTy();
      output_slot_ = body.CreateAlloca(is_through_float ? body.getFloatTy() : element);
    }
  }

  llvm::Value* on_whole() {
    llvm::Value* result = fit(body_, call(std::nullopt), body_.result_type());
    if (output_slot_ != nullptr) {
      store_output(read_output());
    }
    return result;
  }

  llvm::Value* on_elements(unsigned length) {
    llvm::Type* element = body_.result_type()->getScalarType();
    llvm::Value* results = nullptr;
    llvm::Value* outputs = nullptr;
    const auto insert = [&](llvm::Value*& vector, llvm::Value* value, unsigned index) {
      vector = vector != nullptr
                   ? body_.CreateInsertElement(vector, value, index)
                   : body_.CreateInsertElement(llvm::FixedVectorType::get(value->getType(), length), value, index);
    };
    for (unsigned index = 0; index < length; ++index) {
      insert(results, fit(body_, call(index), element, /*is_in_vector=*/true), index);
      if (output_slot_ != nullptr) {
        insert(outputs, read_output(), index);
      }
    }
    if (output_slot_ != nullptr) {
      store_output(outputs);
    }
    return results;
  }

 private:
  llvm::Value* call(std::optional<unsigned> element) {
    llvm::SmallVector<llvm::Value*> arguments;
    for (const llvm::Argument& wanted : callee_->args()) {
      llvm::Value* argument = body_.argument(wanted.getArgNo());
      if (argument->getType()->isPointerTy()) {
        argument = output_slot_;
      } else if (element && argument->getType()->isVectorTy()) {
        argument = body_.CreateExtractElement(argument, *element);
      }
      arguments.push_back(fit(body_, argument, wanted.getType()));
    }
    return body_.call(callee_, arguments);
  }

  llvm::Value* read_output() {
    return fit(body_, body_.CreateLoad(output_slot_->getAllocatedType(), output_slot_), output_type_->getScalarType());
  }

  void store_output(llvm::Value* value) { body_.CreateStore(value, body_.argument(callee_->arg_size() - 1)); }

  Body& body_;
  llvm::Function* callee_;
  // For a second result, which goes through the last parameter.
  llvm::Type* output_type_ = nullptr;
  llvm::AllocaInst* output_slot_ = nullptr;
};

// The key of this overload, or else that of the one with float in place of half.
std::optional<std::string> find_key(Signature signature) {
  std::string key = overload_key(signature);
  if (find_entry(key) != nullptr) {
    return key;
  }
  for (ParameterType& parameter : signature.parameters) {
    if (parameter.is_floating() && parameter.bits == 16) {
      parameter.bits = 32;
    }
  }
  key = overload_key(signature);
  return find_entry(key) != nullptr ? std::optional(key) : std::nullopt;
}

}  // namespace

Generator find_in_library(const Signature& signature) {
  if (const auto key = find_key(signature)) {
    return [key = *key](Body& body) { return Application(body, key).on_whole(); };
  }
  Signature of_scalars = signature;
  unsigned length = 1;
  for (ParameterType& parameter : of_scalars.parameters) {
    if (parameter.length != length && length > 1 && (parameter.length > 1 || parameter.is_pointer)) {
      return nullptr;
    }
    length = std::max(length, std::exchange(parameter.length, 1));
  }
  if (const auto key = length > 1 ? find_key(of_scalars) : std::nullopt) {
    return [key = *key, length](Body& body) { return Application(body, key).on_elements(length); };
  }
  return nullptr;
}

llvm::Function* load_from_library(std::string_view name, llvm::Module& module) {
  const LibraryEntry* entry = find_entry(std::string(name) + '(');
  return entry == nullptr ? nullptr : load(text_of(entry->key), module);
}

llvm::Value* call_library(Body& body, std::string_view key, llvm::ArrayRef<llvm::Value*> arguments) {
  return body.call(load(key, body.module()), arguments);
}

}  // namespace clmimic::sim
