// The built-in functions that work on memory of any type and address space: atomics, asynchronous copies, and
// questions about generic pointers.

#include <llvm/ADT/StringSwitch.h>

#include <algorithm>

#include "sim/compiler/builtins/families.hpp"
#include "sim/compiler/primitives.hpp"
#include "sim/program/fence_flags.hpp"

namespace clmimic::sim {
namespace {

using llvm::Value;
using Update = llvm::AtomicRMWInst::BinOp;

// The strongest order is right for every order and scope that a kernel can ask for.
constexpr auto order = llvm::AtomicOrdering::SequentiallyConsistent;
// As Clang numbers them.
constexpr unsigned memory_scope_device = 2;
constexpr unsigned memory_order_seq_cst = 5;

// Whether the parameters have this shape. p: a pointer to a number; v: a value as wide as the one that the first
// parameter points to; n: an integer; e: an event.
bool has_shape(llvm::ArrayRef<ParameterType> parameters, std::string_view shape) {
  return std::ranges::equal(parameters, shape, [&](const ParameterType& parameter, char wanted) {
    if (parameter.is_pointer != (wanted == 'p')) {
      return false;
    }
    switch (wanted) {
      case 'p':
        return parameter.is_number();
      case 'v':
        return parameter.length == 1 && parameter.bits == parameters[0].bits &&
               parameter.is_floating() == parameters[0].is_floating();
      case 'n':
        return parameter.length == 1 && parameter.is_integer();
      default:
        return parameter.name == "ocl_event";
    }
  });
}

// Atomic instructions work on the bits, whatever the type.
llvm::IntegerType* word_type(Body& body) { return body.getIntNTy(body.parameter(0).bits); }
llvm::Align word_alignment(Body& body) { return llvm::Align(body.parameter(0).bits / 8); }
Value* word_argument(Body& body, unsigned index) { return body.CreateBitCast(body.argument(index), word_type(body)); }
Value* from_word(Body& body, Value* word) { return body.CreateBitCast(word, body.value_type(body.parameter(0))); }

Value* update(Body& body, Update operation, Value* operand) {
  return body.CreateAtomicRMW(operation, body.argument(0), operand, word_alignment(body), order);
}

Value* compare_exchange(Body& body, Value* expected) {
  return body.CreateAtomicCmpXchg(body.argument(0), expected, word_argument(body, 2), word_alignment(body), order,
                                  order);
}

Value* store_atomically(Body& body, Value* word) {
  body.CreateAlignedStore(word, body.argument(0), word_alignment(body))->setAtomic(order);
  return nullptr;
}

Generator find_update(llvm::StringRef name, llvm::ArrayRef<ParameterType> parameters) {
  const bool is_signed = parameters[0].is_signed();
  const Update operation = llvm::StringSwitch<Update>(name)
                               .Case("xchg", Update::Xchg)
                               .Case("add", Update::Add)
                               .Case("sub", Update::Sub)
                               .Case("and", Update::And)
                               .Case("or", Update::Or)
                               .Case("xor", Update::Xor)
                               .Case("min", is_signed ? Update::Min : Update::UMin)
                               .Case("max", is_signed ? Update::Max : Update::UMax)
                               .Default(Update::BAD_BINOP);
  if (operation == Update::BAD_BINOP || !has_shape(parameters, "pv") ||
      (parameters[0].is_floating() && operation != Update::Xchg)) {
    return nullptr;
  }
  return [=](Body& body) { return from_word(body, update(body, operation, word_argument(body, 1))); };
}

// atomic_add, atom_add and their kind.
Generator find_legacy_atomic(llvm::StringRef name, llvm::ArrayRef<ParameterType> parameters) {
  if ((name == "inc" || name == "dec") && has_shape(parameters, "p") && parameters[0].is_integer()) {
    return [operation = name == "inc" ? Update::Add : Update::Sub](Body& body) {
      return update(body, operation, llvm::ConstantInt::get(word_type(body), 1));
    };
  }
  if (name == "cmpxchg" && has_shape(parameters, "pvv") && parameters[0].is_integer()) {
    return [](Body& body) { return body.CreateExtractValue(compare_exchange(body, body.argument(1)), 0); };
  }
  return find_update(name, parameters);
}

Value* compare_exchange_expected(Body& body) {
  Value* outcome = compare_exchange(body, body.CreateLoad(word_type(body), body.argument(1)));
  Value* succeeded = body.CreateExtractValue(outcome, 1);
  // After a success, the memory that holds the expected value may already belong to another work-item.
  auto* failure = llvm::BasicBlock::Create(body.getContext(), "", &body.function());
  auto* end = llvm::BasicBlock::Create(body.getContext(), "", &body.function());
  Value* found = body.CreateExtractValue(outcome, 0);
  body.CreateCondBr(succeeded, end, failure);
  body.SetInsertPoint(failure);
  body.CreateStore(found, body.argument(1));
  body.CreateBr(end);
  body.SetInsertPoint(end);
  return succeeded;
}

Generator find_float_update(llvm::StringRef name, llvm::ArrayRef<ParameterType> parameters) {
  if (!llvm::is_contained({"add", "sub", "min", "max"}, name) || !has_shape(parameters, "pv")) {
    return nullptr;
  }
  const std::string type = "f" + std::to_string(parameters[0].bits);
  return [key = ("atomic_float_" + name + "(" + type + "*," + type + ")").str()](Body& body) {
    llvm::Type* generic = body.getPtrTy(static_cast<unsigned>(AddressSpace::generic));
    return call_library(body, key, {body.CreateAddrSpaceCast(body.argument(0), generic), body.argument(1)});
  };
}

Generator find_unordered_atomic(llvm::StringRef name, llvm::ArrayRef<ParameterType> parameters) {
  if (name == "init" && has_shape(parameters, "pv")) {
    return [](Body& body) -> Value* {
      body.CreateStore(body.argument(1), body.argument(0));
      return nullptr;
    };
  }
  if (name == "store" && has_shape(parameters, "pv")) {
    return [](Body& body) { return store_atomically(body, word_argument(body, 1)); };
  }
  if (name == "load" && has_shape(parameters, "p")) {
    return [](Body& body) {
      llvm::LoadInst* load = body.CreateAlignedLoad(word_type(body), body.argument(0), word_alignment(body));
      load->setAtomic(order);
      return from_word(body, load);
    };
  }
  if (name == "flag_clear" && has_shape(parameters, "p")) {
    return [](Body& body) { return store_atomically(body, llvm::ConstantInt::get(word_type(body), 0)); };
  }
  if (name == "flag_test_and_set" && has_shape(parameters, "p")) {
    return [](Body& body) {
      return body.CreateIsNotNull(update(body, Update::Xchg, llvm::ConstantInt::get(word_type(body), 1)));
    };
  }
  if ((name == "compare_exchange_strong" || name == "compare_exchange_weak") && has_shape(parameters, "ppv")) {
    return compare_exchange_expected;
  }
  if (name == "exchange") {
    return find_update("xchg", parameters);
  }
  if (!name.consume_front("fetch_")) {
    return nullptr;
  }
  return parameters[0].is_floating() ? find_float_update(name, parameters) : find_update(name, parameters);
}

Generator find_c11_atomic(llvm::StringRef name, llvm::ArrayRef<ParameterType> parameters) {
  const bool is_explicit = name.consume_back("_explicit");
  const llvm::ArrayRef<ParameterType> operands = parameters.take_while([&](const ParameterType& type) {
    return !is_explicit || (type.name != "memory_order" && type.name != "memory_scope");
  });
  Generator unordered = find_unordered_atomic(name, operands);
  if (!unordered || name == "init") {
    return unordered;
  }
  const bool has_order = operands.size() < parameters.size();
  const bool has_scope = has_order && parameters.back().name == "memory_scope";
  return [=, order_index = static_cast<unsigned>(operands.size())](Body& body) {
    Value* asked = has_order ? body.argument(order_index) : body.getInt32(memory_order_seq_cst);
    Value* scope = has_scope ? body.argument(body.function().arg_size() - 1) : body.getInt32(memory_scope_device);
    call_library(body, "fence_before_atomic(u32,u32)", {asked, scope});
    Value* result = unordered(body);
    call_library(body, "fence_after_atomic(u32,u32)", {asked, scope});
    return result;
  };
}

// The work-items share out the elements, and have copied them when they go on. So waiting is only a barrier.
Value* copy_in_group(Body& body, Value* global_stride, Value* event) {
  llvm::Type* size = body.size_type();
  Value* count = body.CreateZExtOrTrunc(body.argument(2), size);
  Value* first = body.query("_Z19get_local_linear_idv", size);
  Value* group_size = body.query("_Z14get_local_sizej", size, body.getInt32(0));
  for (const unsigned dimension : {1, 2}) {
    group_size = body.CreateMul(group_size, body.query("_Z14get_local_sizej", size, body.getInt32(dimension)));
  }
  // A work-item that copied its own element would be in no race with the copy, however little it waited.
  Value* turn = body.CreateZExt(body.query(primitives::checks_races, body.getInt32Ty()), size);
  first = body.CreateAdd(first, turn);
  first = body.CreateSelect(body.CreateICmpEQ(first, group_size), llvm::ConstantInt::get(size, 0), first);

  llvm::BasicBlock* entry = body.GetInsertBlock();
  auto* loop = llvm::BasicBlock::Create(body.getContext(), "", &body.function());
  auto* end = llvm::BasicBlock::Create(body.getContext(), "", &body.function());
  body.CreateCondBr(body.CreateICmpULT(first, count), loop, end);

  body.SetInsertPoint(loop);
  llvm::PHINode* index = body.CreatePHI(size, 2);
  // A vector of three is copied as one of four.
  ParameterType element = body.parameter(0);
  element.length = llvm::PowerOf2Ceil(element.length);
  llvm::Type* type = body.value_type(element);
  const auto address = [&](unsigned pointer) {
    const bool is_strided = global_stride != nullptr && body.parameter(pointer).space == AddressSpace::global;
    return body.CreateGEP(type, body.argument(pointer),
                          is_strided ? body.CreateMul(index, body.CreateZExtOrTrunc(global_stride, size)) : index);
  };
  Value* data = body.CreateLoad(type, address(1));
  body.CreateStore(data, address(0));
  Value* next = body.CreateAdd(index, group_size);
  index->addIncoming(first, entry);
  index->addIncoming(next, loop);
  body.CreateCondBr(body.CreateICmpULT(next, count), loop, end);

  body.SetInsertPoint(end);
  return event;
}

Value* is_in_space(Body& body, AddressSpace space) {
  Value* actual = body.query(primitives::address_space, body.getInt32Ty(), body.argument(0));
  return body.CreateICmpEQ(actual, body.getInt32(static_cast<unsigned>(space)));
}

Value* cast_if_in_space(Body& body, AddressSpace space) {
  llvm::PointerType* type = body.getPtrTy(static_cast<unsigned>(space));
  return body.CreateSelect(is_in_space(body, space), body.CreateAddrSpaceCast(body.argument(0), type),
                           llvm::ConstantPointerNull::get(type));
}

}  // namespace

Generator find_atomic(const Signature& signature) {
  llvm::StringRef name = signature.name;
  if (signature.parameters.empty() || !(name.consume_front("atomic_") || name.consume_front("atom_"))) {
    return nullptr;
  }
  const ParameterType& object = signature.parameters.front();
  if (object.length != 1 || object.bits < 32) {
    return nullptr;
  }
  return object.is_atomic ? find_c11_atomic(name, signature.parameters)
                          : find_legacy_atomic(name, signature.parameters);
}

Generator find_async_copy(const Signature& signature) {
  const auto& parameters = signature.parameters;
  if (signature.name == "async_work_group_copy" && has_shape(parameters, "ppne")) {
    return [](Body& body) { return copy_in_group(body, nullptr, body.argument(3)); };
  }
  if (signature.name == "async_work_group_strided_copy" && has_shape(parameters, "ppnne")) {
    return [](Body& body) { return copy_in_group(body, body.argument(3), body.argument(4)); };
  }
  if (signature.name == "wait_group_events" && parameters.size() == 2 && parameters[1].name == "ocl_event") {
    return [](Body& body) { return call_library(body, "barrier(u32)", body.getInt32(local_fence | global_fence)); };
  }
  if (signature.name == "prefetch" && has_shape(parameters, "pn")) {
    return [](Body& /*body*/) { return nullptr; };
  }
  return nullptr;
}

Generator find_address_space_function(const Signature& signature) {
  const auto& parameters = signature.parameters;
  if (parameters.size() != 1 || !parameters[0].is_pointer || parameters[0].space != AddressSpace::generic) {
    return nullptr;
  }
  if (signature.name == "get_fence") {
    return [](Body& body) {
      return body.CreateSelect(is_in_space(body, AddressSpace::local), body.getInt32(local_fence),
                               body.getInt32(global_fence));
    };
  }
  const auto space = llvm::StringSwitch<std::optional<AddressSpace>>(signature.name)
                         .Case("__to_global", AddressSpace::global)
                         .Case("__to_local", AddressSpace::local)
                         .Case("__to_private", AddressSpace::private_memory)
                         .Default(std::nullopt);
  return space ? Generator([=](Body& body) { return cast_if_in_space(body, *space); }) : nullptr;
}

}  // namespace clmimic::sim
